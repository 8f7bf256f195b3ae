#include "lib/base/parse_time.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>

#include <cmath>
#include <string>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr int64_t kMostEpochSeconds = 100'000'000'000;

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The two digits at `place`, or a number too large for any part of a time.
constexpr unsigned TwoDigits(std::string_view text, size_t place) {
  if (!IsDigit(text[place]) || !IsDigit(text[place + 1])) return 10'000;
  return (text[place] - '0') * 10 + (text[place + 1] - '0');
}

// Takes `.123456` off the front of `rest`.
Duration TakeFraction(std::string_view& rest) {
  if (rest.size() < 2 || (rest[0] != '.' && rest[0] != ',') || !IsDigit(rest[1])) return {};
  int millis = 0;
  size_t end = 1;
  for (const int weight : {100, 10, 1}) {
    if (end < rest.size() && IsDigit(rest[end])) millis += weight * (rest[end++] - '0');
  }
  while (end < rest.size() && IsDigit(rest[end])) ++end;
  rest.remove_prefix(end);
  return Duration(millis);
}

std::optional<Duration> ParseZone(std::string_view zone) {
  if (zone.starts_with(' ')) zone.remove_prefix(1);
  if (zone.empty() || zone == "Z" || zone == "UTC") return Duration(0);
  if (zone.size() != 3 && (zone.size() != 6 || zone[3] != ':')) return std::nullopt;
  const unsigned hours = TwoDigits(zone, 1);
  const unsigned minutes = zone.size() == 6 ? TwoDigits(zone, 4) : 0;
  if ((zone[0] != '+' && zone[0] != '-') || hours > 23 || minutes > 59) return std::nullopt;
  return (zone[0] == '-' ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

// The layouts that nearly every event has, ten times faster than the general parser.
std::optional<Time> ParseFixedLayout(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const unsigned year = TwoDigits(text, 0) * 100 + TwoDigits(text, 2);
  const unsigned month = TwoDigits(text, 5);
  const unsigned day = TwoDigits(text, 8);
  if (year > 9999 || month > 12 || day > 31) return std::nullopt;
  const auto date =
      std::chrono::year(static_cast<int>(year)) / std::chrono::month(month) / std::chrono::day(day);
  if (!date.ok()) return std::nullopt;
  const Time midnight = std::chrono::sys_days(date);
  if (text.size() == 10) return midnight;

  if (text.size() < 19 || (text[10] != 'T' && text[10] != ' ')) return std::nullopt;
  const unsigned hours = TwoDigits(text, 11);
  const unsigned minutes = TwoDigits(text, 14);
  const unsigned seconds = TwoDigits(text, 17);
  if (text[13] != ':' || text[16] != ':' || hours > 23 || minutes > 59 || seconds > 59) {
    return std::nullopt;
  }
  std::string_view rest = text.substr(19);
  const Duration fraction = TakeFraction(rest);
  const std::optional<Duration> zone = ParseZone(rest);
  if (!zone) return std::nullopt;
  return midnight + hours * kHour + minutes * kMinute + seconds * kSecond + fraction - *zone;
}

[[gnu::noinline]] std::optional<Time> ParseOtherLayouts(std::string_view text) {
  if (text.size() < 8 || text.size() > kLongestTime || !IsDigit(text[0])) return std::nullopt;
  // Java's ZonedDateTime adds the zone's name to the offset.
  if (text.ends_with(']')) text = text.substr(0, text.find('['));
  if (text.ends_with(" UTC") || text.ends_with(" GMT")) text.remove_suffix(4);
  std::string spelled(text);
  if (spelled.find_first_not_of("0123456789") == 8 && spelled.size() >= 15 && spelled[8] == 'T') {
    // The basic form, 20260304T050607Z.
    spelled.insert(13, ":").insert(11, ":").insert(6, "-").insert(4, "-");
  }
  for (const char* layout :
       {"%E4Y-%m-%d%ET%H:%M:%E*S %Ez", "%E4Y-%m-%d %H:%M:%E*S %Ez", "%E4Y-%m-%d%ET%H:%M:%E*S",
        "%E4Y-%m-%d %H:%M:%E*S", "%E4Y-%m-%d%ET%H:%M %Ez", "%E4Y-%m-%d %H:%M %Ez",
        "%E4Y-%m-%d%ET%H:%M", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%d"}) {
    absl::Time time;
    if (absl::ParseTime(layout, spelled, &time, nullptr)) {
      return FromMillis(absl::ToUnixMillis(time));
    }
  }
  return std::nullopt;
}

}  // namespace

// Marked hot, or GCC takes the far end of its many checks to be rare, and compiles that for size.
[[gnu::hot, gnu::flatten]] std::optional<Time> ParseIsoTime(std::string_view text) {
  if (const std::optional<Time> time = ParseFixedLayout(text)) return *time;
  return ParseOtherLayouts(text);
}

std::optional<Time> TimeFromEpoch(int64_t count) {
  if (count < 0) return std::nullopt;
  if (count < kMostEpochSeconds) return FromMillis(count * 1000);
  while (count >= kMostEpochSeconds * 1000) count /= 1000;
  return FromMillis(count);
}

std::optional<Time> TimeFromEpoch(double count) {
  if (!(count >= 0 && count < 9e18)) return std::nullopt;
  if (count >= kMostEpochSeconds) return TimeFromEpoch(static_cast<int64_t>(count));
  // Rounded to the microsecond first, since the double nearest to .123 may lie just below it.
  return FromMillis(std::llround(count * 1e6) / 1000);
}

std::optional<Time> ParseTime(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(ToAbsl(text));
  if (int64_t count = 0; absl::SimpleAtoi(trimmed, &count)) return TimeFromEpoch(count);
  if (double count = 0; absl::SimpleAtod(trimmed, &count)) return TimeFromEpoch(count);
  return ParseIsoTime(ToStd(trimmed));
}

}  // namespace hindsight
