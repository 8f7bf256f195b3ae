#include "lib/decode/time_spellings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "lib/base/parse_time.h"
#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr double kExcelDaysAtEpoch = 25569;
constexpr int64_t kMillisAtYear10000 = 253'402'300'800'000;

// One of the three parts of a written date.
struct DatePart {
  int number = 0;
  size_t digits = 0;  // None: the name of a month.
};

struct WrittenDate {
  int year = 0;
  int first = 0;
  int second = 0;
  DateOrder order = DateOrder::kUnstated;  // Of `first` and `second`, where the layout fixes it.
  std::string_view clock;
};

std::string_view TakeWhile(std::string_view& rest, bool (*belongs)(unsigned char)) {
  size_t size = 0;
  while (size < rest.size() && belongs(rest[size])) ++size;
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

bool SeparatesDate(unsigned char c) {
  return c == '/' || c == '-' || c == '.' || c == ' ' || c == ',';
}

std::optional<DatePart> TakeDatePart(std::string_view& rest) {
  static constexpr std::array kMonths = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
  if (const std::string_view digits = TakeWhile(rest, absl::ascii_isdigit); !digits.empty()) {
    if (digits.size() == 3 || digits.size() > 4) return std::nullopt;
    DatePart part{.digits = digits.size()};
    std::from_chars(digits.begin(), digits.end(), part.number);
    return part;
  }
  const std::string_view name = TakeWhile(rest, absl::ascii_isalpha);
  for (int month = 0; month < 12 && name.size() >= 3; ++month) {
    if (absl::StartsWithIgnoreCase(kMonths[month], ToAbsl(name))) return DatePart{month + 1};
  }
  return std::nullopt;
}

void SkipWeekday(std::string_view& rest) {
  for (const char* day : {"mon", "tue", "wed", "thu", "fri", "sat", "sun"}) {
    if (absl::StartsWithIgnoreCase(ToAbsl(rest), day)) TakeWhile(rest, absl::ascii_isalpha);
  }
  TakeWhile(rest, SeparatesDate);
}

std::optional<WrittenDate> SplitDate(std::string_view rest) {
  SkipWeekday(rest);
  std::array<DatePart, 3> parts;
  for (DatePart& part : parts) {
    const std::optional<DatePart> taken = TakeDatePart(rest);
    if (!taken) return std::nullopt;
    part = *taken;
    if (TakeWhile(rest, SeparatesDate).empty() && &part != &parts.back()) return std::nullopt;
  }
  if (rest.starts_with('T')) rest.remove_prefix(1);
  const auto& [a, b, c] = parts;
  if (a.digits == 4) return WrittenDate{a.number, b.number, c.number, DateOrder::kMonthFirst, rest};
  if (c.digits < 2) return std::nullopt;
  const int century = c.digits == 4 ? 0 : c.number < 69 ? 2000 : 1900;
  WrittenDate date{century + c.number, a.number, b.number, DateOrder::kUnstated, rest};
  if (a.digits == 0) date.order = DateOrder::kMonthFirst;
  if (b.digits == 0) date.order = DateOrder::kDayFirst;
  return date;
}

DateOrder OnlyOrderOf(const WrittenDate& date) {
  if ((date.first > 12) == (date.second > 12)) return DateOrder::kUnstated;
  return date.first > 12 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

// 1:05 PM as 13:05:00, keeping any zone.
std::optional<std::string> IsoClock(std::string_view clock) {
  if (clock.empty()) return "00:00:00";
  const std::string_view hour_digits = TakeWhile(clock, absl::ascii_isdigit);
  const std::string_view minutes_on = TakeWhile(
      clock, [](unsigned char c) { return absl::ascii_isdigit(c) || c == ':' || c == '.'; });
  if (hour_digits.empty() || hour_digits.size() > 2 || !minutes_on.starts_with(':')) {
    return std::nullopt;
  }
  int hours = 0;
  std::from_chars(hour_digits.begin(), hour_digits.end(), hours);
  if (clock.starts_with("\u202f")) clock.remove_prefix(3);
  const bool afternoon = absl::StartsWithIgnoreCase(ToAbsl(Trim(clock)), "pm");
  if (afternoon || absl::StartsWithIgnoreCase(ToAbsl(Trim(clock)), "am")) {
    if (hours > 12) return std::nullopt;
    hours = hours % 12 + (afternoon ? 12 : 0);
    clock = Trim(clock).substr(2);
  }
  return fmt::format("{:02}{}{}{}", hours, minutes_on, minutes_on.size() == 3 ? ":00" : "", clock);
}

Spelled<Time> ReadWrittenDate(const WrittenDate& date, DateOrder stated, bool dotted) {
  DateOrder order = date.order != DateOrder::kUnstated ? date.order : stated;
  if (order == DateOrder::kUnstated) order = OnlyOrderOf(date);
  // Every country that writes 03.04.2026 means the third of April.
  if (order == DateOrder::kUnstated && dotted) order = DateOrder::kDayFirst;
  const std::optional<std::string> clock = IsoClock(date.clock);
  if (!clock) return {};
  const bool day_first = order == DateOrder::kDayFirst;
  const std::optional<Time> time = ParseIsoTime(
      fmt::format("{:04}-{:02}-{:02}T{}", date.year, day_first ? date.second : date.first,
                  day_first ? date.first : date.second, *clock));
  if (time && order == DateOrder::kUnstated && date.first != date.second)
    return {.ambiguous = true};
  return {time};
}

bool StartsAsIso(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-';
}

std::optional<Time> CheckedMillis(double millis) {
  if (!(millis >= 0 && millis < kMillisAtYear10000)) return std::nullopt;
  return FromMillis(static_cast<int64_t>(millis));
}

}  // namespace

std::optional<Time> TimeFromCount(int64_t count, TimeUnit unit) {
  switch (unit) {
    case TimeUnit::kByMagnitude:
      return TimeFromEpoch(count);
    case TimeUnit::kMicros:
      return TimeFromCount(count / 1000, TimeUnit::kMillis);
    case TimeUnit::kNanos:
      return TimeFromCount(count / 1'000'000, TimeUnit::kMillis);
    default:
      return TimeFromCount(static_cast<double>(count), unit);
  }
}

std::optional<Time> TimeFromCount(double count, TimeUnit unit) {
  switch (unit) {
    case TimeUnit::kByMagnitude:
      return TimeFromEpoch(count);
    case TimeUnit::kSeconds:
      return CheckedMillis(std::round(count * 1e6) / 1e3);
    case TimeUnit::kMillis:
      return CheckedMillis(count);
    case TimeUnit::kMicros:
      return CheckedMillis(count / 1e3);
    case TimeUnit::kNanos:
      return CheckedMillis(count / 1e6);
    case TimeUnit::kExcelDays:
      return CheckedMillis(std::round((count - kExcelDaysAtEpoch) * kDay.count()));
  }
  return std::nullopt;
}

Spelled<Time> ReadTime(std::string_view text, DateOrder order, TimeUnit unit) {
  text = Trim(text);
  if (text.size() > kLongestTime) return {};
  if (StartsAsIso(text)) {
    if (const std::optional<Time> time = ParseIsoTime(text)) return {*time};
  }
  int64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc() && end == text.end()) return {TimeFromCount(count, unit)};
  if (const std::optional<WrittenDate> date = SplitDate(text)) {
    return ReadWrittenDate(*date, order, /*dotted=*/text.find('.') <= 2);
  }
  if (const std::optional<double> number = ReadNumber(text).value) {
    return {TimeFromCount(*number, unit)};
  }
  return {ParseIsoTime(text)};
}

bool LooksLikeExcelDays(std::string_view text) {
  const double days = ReadNumber(text).value.value_or(0);
  return days >= 36526 && days < 55154;
}

std::optional<Time> ReadCompactDate(std::string_view text) {
  text = Trim(text);
  if (text.size() != 8 && text.size() != 12 && text.size() != 14) return std::nullopt;
  if (!text.starts_with("19") && !text.starts_with("20")) return std::nullopt;
  return ParseIsoTime(fmt::format("{}T{:0<6}", text.substr(0, 8), text.substr(8)));
}

DateOrder DateOrderShownBy(std::string_view text) {
  const std::optional<WrittenDate> date = StartsAsIso(text) ? std::nullopt : SplitDate(text);
  return date && date->order == DateOrder::kUnstated ? OnlyOrderOf(*date) : DateOrder::kUnstated;
}

}  // namespace hindsight
