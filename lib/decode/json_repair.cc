#include "lib/decode/json_repair.h"

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "lib/base/text.h"

namespace hindsight {
namespace {

// The bytes 0x80 to 0xFF hide as U+10FE80 to U+10FEFF, whose UTF-8 starts so.
constexpr std::string_view kHiddenLead = "\xF4\x8F";
constexpr unsigned kHiddenThirdByte = 0xB8;

void HideByte(unsigned byte, std::string& out) {
  out += kHiddenLead;
  out += static_cast<char>(kHiddenThirdByte | byte >> 6);
  out += static_cast<char>(0x80 | (byte & 0x3F));
}

// The code unit of the \uXXXX that `rest` starts with, or 0.
unsigned EscapedUnit(std::string_view rest) {
  unsigned unit = 0;
  if (rest.size() < 6 || !rest.starts_with("\\u")) return 0;
  return std::from_chars(&rest[2], rest.data() + 6, unit, 16).ptr == rest.data() + 6 ? unit : 0;
}

// Each of these copies the token that `rest` starts with, and gives its size.

size_t CopyEscape(std::string_view rest, std::string& out) {
  const unsigned unit = EscapedUnit(rest);
  const bool paired = unit >> 10 == 0x36 && EscapedUnit(rest.substr(6)) >> 10 == 0x37;
  if (paired || unit >> 11 != 0x1B) {
    const std::string_view escape = rest.substr(0, paired ? 12 : 2);
    out += escape;
    return escape.size();
  }
  // Half of a surrogate pair, as where an emoji was cut in two.
  for (const unsigned byte : {0xEDU, 0x80 | (unit >> 6 & 0x3F), 0x80 | (unit & 0x3F)}) {
    HideByte(byte, out);
  }
  return 6;
}

size_t CopyCharacter(std::string_view rest, std::string& out) {
  const auto lead = static_cast<unsigned char>(rest[0]);
  const std::string_view character = rest.substr(0, lead < 0x80   ? 1
                                                    : lead < 0xE0 ? 2
                                                    : lead < 0xF0 ? 3
                                                                  : 4);
  if (lead < 0x80 || simdjson::validate_utf8(character.data(), character.size())) {
    out += character;
    return character.size();
  }
  HideByte(lead, out);
  return 1;
}

size_t CopyString(std::string_view rest, std::string& out) {
  out += '"';
  size_t size = 1;
  while (size < rest.size() && rest[size] != '"') {
    size += (rest[size] == '\\' ? CopyEscape : CopyCharacter)(rest.substr(size), out);
  }
  if (size == rest.size()) return size;
  out += '"';
  return size + 1;
}

bool IsTooLargeNumber(std::string_view word) {
  constexpr size_t kDigitsThatFit = 18;
  double number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (end != word.end()) return false;
  return error != std::errc() || word.ends_with("Infinity") ||
         (word.size() > kDigitsThatFit && word.find_first_of(".eE") == std::string_view::npos);
}

size_t CopyBareWord(std::string_view rest, std::string& out) {
  const auto ends_word = [](char c) {
    return !absl::ascii_isalnum(c) && c != '-' && c != '+' && c != '.';
  };
  const std::string_view word(rest.begin(),
                              std::max(std::ranges::find_if(rest, ends_word), rest.begin() + 1));
  if (word == "NaN") {
    out += "null";
  } else if (IsTooLargeNumber(word)) {
    out.append("\"").append(word).append("\"");
  } else {
    out += word;
  }
  return word.size();
}

}  // namespace

std::string RepairJson(std::string_view json) {
  json = WithoutByteOrderMark(json);
  std::string out;
  while (!json.empty()) json.remove_prefix((json[0] == '"' ? CopyString : CopyBareWord)(json, out));
  return out;
}

std::string RevealBytes(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const bool hidden = text.size() >= 4 && text.starts_with(kHiddenLead) &&
                        (static_cast<unsigned char>(text[2]) & 0xFE) == (kHiddenThirdByte | 2);
    out += hidden ? static_cast<char>((text[2] & 3) << 6 | (text[3] & 0x3F)) : text[0];
    text.remove_prefix(hidden ? 4 : 1);
  }
  return out;
}

}  // namespace hindsight
