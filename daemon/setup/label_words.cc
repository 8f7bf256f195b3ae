#include "daemon/setup/label_words.h"

#include <algorithm>

#include "lib/decode/spellings.h"

namespace hindsight {
namespace {

constexpr std::string_view kPositiveWords =
    " 1 true t yes y positive pos fraud fraudulent confirmed_fraud chargeback bad "
    "default defaulted spam abuse toxic violation malicious churn churned ";
constexpr std::string_view kNegativeWords =
    " 0 false f no n negative neg legit legitimate genuine not_fraud non_fraud good ok paid "
    "repaid ham clean benign normal retained ";
constexpr std::string_view kUndecidedWords =
    " pending unknown undecided open na n/a #n/a nan null none ";

bool InVocabulary(std::string_view vocabulary, const std::string& word) {
  return word.find(' ') == word.npos && vocabulary.find(" " + word + " ") != vocabulary.npos;
}

bool HasWord(const Words& list, const std::string& word) {
  return std::ranges::count(list, word) > 0;
}

// The stated words replace `list`, and leave the `opposite` one.
void StateWords(const Words& stated, Words& list, Words& opposite) {
  if (stated.empty()) return;
  list.resize(stated.size());
  std::ranges::transform(stated, list.begin(), NormalWord);
  std::erase_if(opposite, [&](const std::string& word) { return HasWord(list, word); });
}

}  // namespace

UnknownWords SortLabelWords(const FieldProfile* label, const Words& positive, const Words& negative,
                            LabelSource& source) {
  StateWords(negative, source.negative, source.positive);
  StateWords(positive, source.positive, source.negative);
  UnknownWords unknown;
  if (label == nullptr) return unknown;
  const auto list_for = [&](const std::string& word) {
    if (HasWord(source.positive, word)) return &source.positive;
    if (HasWord(source.negative, word)) return &source.negative;
    if (positive.empty() && InVocabulary(kPositiveWords, word)) return &source.positive;
    const bool minus_one = word == "-1" && !label->words.contains("0");
    if (negative.empty() && (minus_one || InVocabulary(kNegativeWords, word)))
      return &source.negative;
    return InVocabulary(kUndecidedWords, word) ? &source.ignore : &unknown.words;
  };
  std::map<const Words*, size_t> rows;
  for (const auto& [word, count] : label->words) {
    Words* list = list_for(word);
    if (!HasWord(*list, word)) list->push_back(word);
    rows[list] += count;
  }
  // Of two words, the one that the user did not call positive is the negative.
  if (unknown.words.size() == 1 && !positive.empty() && negative.empty() &&
      rows[&source.positive] > 0 && rows[&source.negative] == 0) {
    source.negative.push_back(unknown.words.front());
    return {};
  }
  unknown.stray =
      20 * rows[&unknown.words] <= std::min(rows[&source.positive], rows[&source.negative]);
  return unknown;
}

}  // namespace hindsight
