#include "lib/decode/spellings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr size_t kLongestDressedNumber = 64;

[[gnu::always_inline]] inline std::optional<double> PlainNumber(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

// Whether these are the digits of a whole number in groups: 1,234,567, or 12,34,567 as in India.
bool IsGrouped(std::string_view whole, char separator) {
  const std::vector<absl::string_view> groups = absl::StrSplit(ToAbsl(whole), separator);
  const auto fits = [](absl::string_view group) { return group.size() == 2 || group.size() == 3; };
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         groups.back().size() == 3 && std::all_of(groups.begin() + 1, groups.end(), fits);
}

// The number, if it can be read with this decimal mark.
std::optional<double> NumberWithMark(std::string_view text, char mark) {
  if (text.size() > kLongestDressedNumber) return std::nullopt;
  std::string bare = absl::StrReplaceAll(ToAbsl(text), {{"$", ""},
                                                        {"€", ""},
                                                        {"£", ""},
                                                        {"¥", ""},
                                                        {"\u2212", "-"},
                                                        {"\u00a0", " "},
                                                        {"\u202f", " "},
                                                        {"\u2019", "'"}});
  const bool percent = bare.ends_with('%');
  if (percent) bare.pop_back();
  std::string_view rest = Trim(bare);
  bool negative = rest.starts_with('-');
  if (rest.starts_with('(') && rest.ends_with(')')) {
    negative = true;
    rest = rest.substr(1, rest.size() - 2);
  } else if (negative || rest.starts_with('+')) {
    rest.remove_prefix(1);
  }
  if (rest.starts_with('-')) return std::nullopt;

  const char other_mark = mark == '.' ? ',' : '.';
  const size_t point = std::min(rest.find(mark), rest.size());
  std::string digits(rest.substr(0, point));
  for (const char separator : {other_mark, ' ', '\''}) {
    if (digits.find(separator) == std::string::npos) continue;
    if (!IsGrouped(digits, separator)) return std::nullopt;
    std::erase(digits, separator);
  }
  if (point < rest.size()) digits.append(".").append(rest.substr(point + 1));
  if (percent) digits += "e-2";
  return PlainNumber(negative ? "-" + digits : digits);
}

// Whether a number that from_chars reads might have a thousands separator instead: 1.234.
bool MightBeGrouped(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.size() > 4 && text[text.size() - 4] == '.' && text[0] != '0';
}

[[gnu::noinline]] Spelled<double> ReadDressedNumber(std::string_view text,
                                                    std::optional<char> decimal_mark) {
  if (decimal_mark == ',' && text.size() <= kLongestDressedNumber &&
      text.find('.') == std::string_view::npos) {
    char swapped[kLongestDressedNumber];
    std::ranges::replace_copy(text, swapped, ',', '.');
    if (const std::optional<double> plain = PlainNumber({swapped, text.size()})) return {plain};
  }
  if (text.find_first_of("0123456789") == std::string_view::npos) return {};
  const std::optional<double> with_point = NumberWithMark(text, '.');
  const std::optional<double> with_comma = NumberWithMark(text, ',');
  if (!with_point || !with_comma) return {with_point ? with_point : with_comma};
  if (decimal_mark == ',') return {with_comma};
  if (decimal_mark == '.' || text.find(',') == std::string_view::npos) return {with_point};
  return {.ambiguous = true};
}

}  // namespace

Spelled<double> ReadNumber(std::string_view text, std::optional<char> decimal_mark) {
  text = Trim(text);
  if (decimal_mark != ',' || !MightBeGrouped(text)) {
    if (const std::optional<double> plain = PlainNumber(text)) return {*plain};
  }
  return ReadDressedNumber(text, decimal_mark);
}

std::optional<char> DecimalMarkShownBy(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return std::nullopt;
  const bool point = NumberWithMark(text, '.').has_value();
  if (point == NumberWithMark(text, ',').has_value()) return std::nullopt;
  return point ? '.' : ',';
}

std::string NormalWord(std::string_view text) {
  std::string word = absl::AsciiStrToLower(ToAbsl(Trim(text)));
  if (word.find_first_of(".,") == std::string::npos) return word;
  const std::optional<double> number = ReadNumber(word).value;
  if (!number || std::trunc(*number) != *number || std::abs(*number) > 0x1p53) return word;
  return fmt::to_string(static_cast<int64_t>(*number));
}

bool SpellsNull(std::string_view text) {
  constexpr std::string_view kNulls[] = {"",    "null", "nan",  "nat", "na",
                                         "n/a", "<na>", "#n/a", "\\n"};
  text = Trim(text);
  return text.size() <= 4 && std::ranges::count(kNulls, absl::AsciiStrToLower(ToAbsl(text))) > 0;
}

}  // namespace hindsight
