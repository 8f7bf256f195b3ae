#include "lib/base/time.h"

#include <absl/time/time.h>

#include <utility>

namespace hindsight {

std::string FormatTime(Time time) {
  const bool whole = ToMillis(time) % 1000 == 0;
  return absl::FormatTime(whole ? "%E4Y-%m-%dT%H:%M:%SZ" : "%E4Y-%m-%dT%H:%M:%E3SZ",
                          absl::FromUnixMillis(ToMillis(time)), absl::UTCTimeZone());
}

std::string FormatDay(Time time) { return FormatTime(time).substr(0, 10); }

std::string FormatDuration(Duration span) {
  for (const auto& [unit, name] :
       {std::pair{kDay, "d"}, {kHour, "h"}, {kMinute, "m"}, {kSecond, "s"}}) {
    if (span % unit == Duration(0)) return std::to_string(span / unit) + name;
  }
  return std::to_string(span.count()) + "ms";
}

}  // namespace hindsight
