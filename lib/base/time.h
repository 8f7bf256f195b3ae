// Instants and durations in UTC, to the millisecond. Nothing in lib/ reads a clock.
#pragma once

#include <chrono>
#include <string>

namespace hindsight {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

inline constexpr Duration kSecond = std::chrono::seconds(1);
inline constexpr Duration kMinute = std::chrono::minutes(1);
inline constexpr Duration kHour = std::chrono::hours(1);
inline constexpr Duration kDay = std::chrono::days(1);

// Before and after every real time, with room for arithmetic. kNever also means "no time".
inline constexpr Time kNever{kDay * -(int64_t{1} << 30)};
inline constexpr Time kForever{kDay * (int64_t{1} << 30)};

constexpr Time FromMillis(int64_t millis) { return Time(Duration(millis)); }
constexpr int64_t ToMillis(Time time) { return time.time_since_epoch().count(); }
constexpr double ToSeconds(Duration span) { return std::chrono::duration<double>(span).count(); }
constexpr double ToDays(Duration span) { return ToSeconds(span) / ToSeconds(kDay); }

// The latest multiple of `step` since the epoch that is not after `time`.
constexpr Time Floor(Time time, Duration step) {
  const Duration past = time.time_since_epoch() % step;
  return time - (past < Duration(0) ? past + step : past);
}

// RFC 3339 in UTC, with a fraction only when there is one.
std::string FormatTime(Time time);
std::string FormatDay(Time time);  // As 2026-03-14.

// In the largest unit that divides it, as a config would spell it: 90d, 36h, 5m.
std::string FormatDuration(Duration span);

}  // namespace hindsight
