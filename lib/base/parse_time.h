// The spellings of a time that need no setting to be understood.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lib/base/time.h"

namespace hindsight {

inline constexpr size_t kLongestTime = 80;  // In bytes, however it is spelled.

// ISO 8601, and the variants that databases print: a space for the T, a zone as `+00` or ` UTC`.
// No zone means UTC and a bare date midnight. Digits past the millisecond are dropped.
std::optional<Time> ParseIsoTime(std::string_view text);

// Seconds, milli-, micro- or nanoseconds since 1970, told apart by size. Any time from March 1973
// to the year 5138 has exactly one reading; smaller numbers are seconds.
std::optional<Time> TimeFromEpoch(int64_t count);
std::optional<Time> TimeFromEpoch(double count);

// Either of the above, as a config or a flag gives it.
std::optional<Time> ParseTime(std::string_view text);

}  // namespace hindsight
