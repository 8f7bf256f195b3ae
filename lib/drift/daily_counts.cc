#include "lib/drift/daily_counts.h"

#include <map>
#include <span>

#include "lib/base/text.h"

namespace hindsight {
namespace {

// Younger days depend too much on the very start of the delay curve.
constexpr double kLeastShareDue = 0.05;

// Adds one kind of label. Each day's exposure is, for now, the labels that a steady rate would have
// brought. Returns the labels that all the days will get in the end.
double AddMisses(std::span<const Span> cohorts, std::span<const double> rows,
                 std::span<const Arrivals> labels, const DelayCurve& curve,
                 std::map<Time, DailyCount>& by_day) {
  std::map<Time, DailyCount> own;
  DailyCount total;
  double all_rows = 0;
  for (size_t i = 0; i < cohorts.size(); ++i) {
    const Time day = Floor(cohorts[i].from, kDay);
    all_rows += rows[i];
    const double due = curve.OfDay(day);
    if (due < kLeastShareDue) continue;
    for (DailyCount* count : {&own[day], &total}) {
      count->events += labels[i].total();
      count->exposure += rows[i] * due;
    }
  }
  if (total.events == 0 || total.exposure == 0) return 0;
  const double rate = total.events / total.exposure;
  for (const auto& [day, count] : own) {
    by_day[day].events += count.events;
    by_day[day].exposure += count.exposure * rate;
  }
  return all_rows * rate;
}

std::vector<DailyCount> InOrder(const std::map<Time, DailyCount>& by_day, double exposure_scale) {
  std::vector<DailyCount> days;
  for (const auto& [start, day] : by_day) {
    if (day.exposure > 0) days.push_back({start, day.events, day.exposure * exposure_scale});
  }
  return days;
}

}  // namespace

absl::StatusOr<std::vector<DailyCount>> FlaggedByDay(const MonitorSnapshot& monitor,
                                                     const std::string& model) {
  const Time today = Floor(monitor.as_of(), kDay);
  std::map<Time, DailyCount> by_day;
  RETURN_IF_ERROR(monitor.Visit({.model = model}, {today - kChangeLookback, today},
                                [&](Span pane, const Tally& tally) {
                                  DailyCount& day = by_day[Floor(pane.from, kDay)];
                                  tally.sums.VisitRows([&](Stratum stratum, double rows) {
                                    if (stratum.role == Role::kUnknown && model == kActingName)
                                      return;
                                    day.exposure += rows;
                                    if (stratum.flagged) day.events += rows;
                                  });
                                }));
  return InOrder(by_day, 1);
}

std::vector<DailyCount> MissedByDay(const History& history, const Delays& delays, Time as_of) {
  const Time today = Floor(as_of, kDay);
  const size_t first = history.CohortFrom(today - kChangeLookback);
  const size_t count = history.CohortFrom(today) - first;
  std::map<Time, DailyCount> by_day;
  double rows = 0;
  double misses = 0;
  for (const auto& [group, of_group] : history.groups) {
    const auto watched = [&](const auto& along_cohorts) {
      return std::span(along_cohorts).subspan(first, count);
    };
    for (const double of_cohort : watched(of_group.rows)) rows += of_cohort;
    if (group.flagged) continue;
    for (const auto& [kind, labels] : of_group.labels) {
      const auto delay = delays.find(kind);
      if (kind.outcome != Outcome::kPositive || delay == delays.end()) continue;
      if (delay->second.origin != KindDelay::Origin::kOwn) continue;
      misses += AddMisses(watched(history.cohorts), watched(of_group.rows), watched(labels),
                          delay->second.curves.front(), by_day);
    }
  }
  return misses > 0 ? InOrder(by_day, rows / misses) : std::vector<DailyCount>();
}

}  // namespace hindsight
