// Numbers, times and words as people and their tools write them. Surrounding spaces are ignored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lib/base/time.h"
#include "lib/config/stream_settings.h"

namespace hindsight {

// Without a value, `ambiguous` tells text with two readings from text with none.
template <typename T>
struct Spelled {
  std::optional<T> value;
  bool ambiguous = false;
};

std::string_view Trim(std::string_view text);

// A finite number: 0.5, 1E-3, 0,5, 1,234.50, 1.234,50 or 12.5%. Only forms such as 1,234 and 1.234
// depend on `decimal_mark`; without it the first is ambiguous and the second has a decimal point.
Spelled<double> ReadNumber(std::string_view text, std::optional<char> decimal_mark = std::nullopt);

// The decimal mark that this number cannot be read without, if there is one.
std::optional<char> DecimalMarkShownBy(std::string_view text);

// ISO 8601, a count since the epoch, or a spreadsheet's date such as 3/14/2026 1:05 PM.
Spelled<Time> ReadTime(std::string_view text, DateOrder order = DateOrder::kUnstated,
                       TimeUnit unit = TimeUnit::kByMagnitude);
std::optional<Time> TimeFromCount(int64_t count, TimeUnit unit);
std::optional<Time> TimeFromCount(double count, TimeUnit unit);

// Whether this number, as Excel's count of days, falls in the years 2000 to 2050.
bool LooksLikeExcelDays(std::string_view text);

// 20260314, 202603140930 or 20260314093000, each of which is also a count since 1970.
std::optional<Time> ReadCompactDate(std::string_view text);

// The order of day and month that this date cannot be read without, if there is one.
DateOrder DateOrderShownBy(std::string_view text);

// The form in which words are compared: trimmed, in lower case, and with 1.0 as 1.
std::string NormalWord(std::string_view text);

// Whether this is how pandas, R, Excel or a database prints a missing value: NaN, NA, NULL, \N.
bool SpellsNull(std::string_view text);

}  // namespace hindsight
