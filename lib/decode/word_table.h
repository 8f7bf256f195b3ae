#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/config/stream_settings.h"
#include "lib/decode/spellings.h"
#include "lib/decode/value.h"

namespace hindsight {

// What the words of a config mean, matched as NormalWord. A word keeps its first meaning.
template <typename Meaning>
class WordTable {
 public:
  void Add(const Words& words, Meaning meaning) {
    for (const std::string& word : words) entries_.emplace_back(NormalWord(word), meaning);
  }

  [[gnu::always_inline]] std::optional<Meaning> Find(const Value& value) const {
    if (value.absent() || value.nested()) return std::nullopt;
    TextBuffer buffer;
    const std::string_view text = TextOf(value, buffer);
    // Most events spell a word in its normal form already.
    if (const std::optional<Meaning> meaning = FindExactly(text)) return meaning;
    return value.kind == Value::Kind::kText ? FindExactly(NormalWord(text)) : std::nullopt;
  }

 private:
  std::optional<Meaning> FindExactly(std::string_view text) const {
    for (const auto& [word, meaning] : entries_) {
      if (word == text) return meaning;
    }
    return std::nullopt;
  }

  std::vector<std::pair<std::string, Meaning>> entries_;
};

}  // namespace hindsight
