// Numbers and words as people and their tools write them. Surrounding spaces are ignored.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/base/text.h"

namespace hindsight {

// Without a value, `ambiguous` tells text with two readings from text with none.
template <typename T>
struct Spelled {
  std::optional<T> value;
  bool ambiguous = false;
};

// A finite number: 0.5, 1E-3, 0,5, 1,234.50, 1.234,50 or 12.5%. Only forms such as 1,234 and 1.234
// depend on `decimal_mark`; without it the first is ambiguous and the second has a decimal point.
Spelled<double> ReadNumber(std::string_view text, std::optional<char> decimal_mark = std::nullopt);

// The decimal mark that this number cannot be read without, if there is one.
std::optional<char> DecimalMarkShownBy(std::string_view text);

// The form in which words are compared: trimmed, in lower case, and with 1.0 as 1.
std::string NormalWord(std::string_view text);

// Whether this is how pandas, R, Excel or a database prints a missing value: NaN, NA, NULL, \N.
bool SpellsNull(std::string_view text);

}  // namespace hindsight
