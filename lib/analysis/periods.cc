#include "lib/analysis/periods.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace hindsight {
namespace {

using RowsByStart = std::map<Time, double>;

Time Halfway(const RowsByStart& panes) {
  const Time first_day = Floor(panes.begin()->first, kDay);
  const bool several_days = Floor(panes.rbegin()->first, kDay) > first_day;
  double all = 0;
  for (const auto& [start, rows] : panes) all += rows;

  Time best = panes.begin()->first;
  double best_gap = all;
  double before = 0;
  Time previous = best;
  for (const auto& [start, rows] : panes) {
    const Time edge = several_days ? Floor(start, kDay) : start;
    if (edge > previous && std::abs(2 * before - all) < best_gap) {
      best = edge;
      best_gap = std::abs(2 * before - all);
    }
    before += rows;
    previous = start;
  }
  return best;
}

}  // namespace

double DaysCovered(const MonitorSnapshot& monitor, const std::string& model, Span span) {
  return ToDays(std::max(kMinute, span.to - std::max(span.from, monitor.FirstSeen(model))));
}

absl::StatusOr<std::optional<Periods>> Divide(const MonitorSnapshot& monitor,
                                              const Selection& selection, Span span,
                                              std::optional<Time> at) {
  RowsByStart panes;
  Time edge = at.value_or(kNever);
  RETURN_IF_ERROR(monitor.Visit(selection, span, [&](Span pane, const Tally& tally) {
    if (at && pane.from < *at) edge = std::max(edge, pane.to);
    tally.sums.VisitRows([&](Stratum, double rows) { panes[pane.from] += rows; });
  }));
  if (panes.empty()) return std::nullopt;
  if (!at) edge = Halfway(panes);
  if (edge <= panes.begin()->first || edge > panes.rbegin()->first) return std::nullopt;
  return Periods{{span.from, edge}, {edge, span.to}};
}

}  // namespace hindsight
