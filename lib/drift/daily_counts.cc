#include "lib/drift/daily_counts.h"

#include <map>

#include "lib/base/text.h"

namespace hindsight {

absl::StatusOr<std::vector<DailyCount>> FlaggedByDay(const MonitorSnapshot& monitor,
                                                     const std::string& model) {
  const Time today = Floor(monitor.as_of(), kDay);
  std::map<Time, DailyCount> by_day;
  RETURN_IF_ERROR(monitor.Visit(
      {.model = model}, {today - kChangeLookback, today}, [&](Span pane, const Tally& tally) {
        DailyCount& day = by_day[Floor(pane.from, kDay)];
        for (const StratumSums::Entry& entry : tally.sums.entries()) {
          const Stratum stratum = Stratum::Of(entry.column);
          if (stratum.weighted || (stratum.role == Role::kUnknown && model == kActingName))
            continue;
          day.exposure += FromFixed(entry.sums.weight);
          if (stratum.flagged) day.events += FromFixed(entry.sums.weight);
        }
      }));
  std::vector<DailyCount> days;
  for (const auto& [start, day] : by_day) {
    if (day.exposure > 0) days.push_back({start, day.events, day.exposure});
  }
  return days;
}

}  // namespace hindsight
