#include "lib/maturity/audit_plan.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/maturity/measure.h"

namespace hindsight {
namespace {

// The side's cells for each share of positives that it may have.
std::vector<Cells> PossibleCells(const SideSummary& side) {
  if (side.method != SideSummary::Method::kUnknown) return {side.cells};
  const double flagged = side.cells.tp + side.cells.fp + side.unknown.fp;
  const double others = side.cells.fn + side.cells.tn + side.unknown.tn;
  std::vector<Cells> possible;
  const double fewest = std::max(0.5, side.cells.tp + side.cells.fn);
  constexpr int kSteps = 40;
  for (int step = 0; step < kSteps; ++step) {
    const double share =
        std::pow(fewest / (flagged + others), 1 - static_cast<double>(step) / kSteps);
    possible.push_back(
        {share * flagged, (1 - share) * flagged, share * others, (1 - share) * others});
  }
  return possible;
}

// Recall's interval as it would be reported, had the side these cells from an audit at this rate.
double WidthAt(const Weighed& weighed, const SideSummary& side, const Cells& cells, double rate) {
  Weighed planned{.sides = weighed.sides};
  SideSummary& audited = *std::ranges::find(planned.sides, side.side, &SideSummary::side);
  audited.method = SideSummary::Method::kAudit;
  audited.cells = cells;
  audited.variances = {cells.tp / rate, cells.fp / rate, cells.fn / rate, cells.tn / rate};
  for (const SideSummary& each : planned.sides) {
    planned.table.cells += each.cells;
    planned.table.variances += each.variances;
  }
  planned.independent = planned.table.variances;
  const Metric* recall = FindMetric("recall");
  const Estimate estimate = Measure(planned, {&recall, 1}).front();
  return estimate.upper.value_or(1) - estimate.lower.value_or(0);
}

}  // namespace

std::optional<double> AuditRateFor(const Weighed& weighed, const SideSummary& side, double width) {
  double needed = 1 / std::max(1.0, side.count.rows);
  bool reachable = false;
  for (const Cells& cells : PossibleCells(side)) {
    if (WidthAt(weighed, side, cells, 1) > width) continue;
    reachable = true;
    if (WidthAt(weighed, side, cells, needed) <= width) continue;
    double too_few = needed;
    for (needed = 1; needed > 1.01 * too_few;) {
      const double middle = std::sqrt(too_few * needed);
      (WidthAt(weighed, side, cells, middle) <= width ? needed : too_few) = middle;
    }
  }
  return reachable ? std::optional(needed) : std::nullopt;
}

}  // namespace hindsight
