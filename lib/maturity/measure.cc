#include "lib/maturity/measure.h"

#include "lib/maturity/design_effect.h"
#include "lib/maturity/worst_case.h"

namespace hindsight {
namespace {

// Why a thin side leaves the metric without a value. Empty if none does.
const std::string& ThinReason(const Unknowns& unknowns, Needs needs) {
  const bool by_flagged =
      needs == Needs::kFlagged || (needs == Needs::kAll && unknowns.unflagged_reason.empty());
  return by_flagged ? unknowns.flagged_reason : unknowns.unflagged_reason;
}

bool Touches(const Unknowns& unknowns, Needs needs) {
  return (needs != Needs::kUnflagged && unknowns.cells.fp > 0) ||
         (needs != Needs::kFlagged && unknowns.cells.tn > 0);
}

// An estimate with no interval spans only its value.
Estimate WithEnds(Estimate estimate) {
  if (!estimate.lower && !estimate.upper) estimate.lower = estimate.upper = estimate.value;
  return estimate;
}

class Measurer {
 public:
  explicit Measurer(const Weighed& weighed)
      : weighed_(weighed),
        own_(weighed.table),
        extremes_(weighed.extremes.begin(), weighed.extremes.end()) {
    if (weighed.unknowns.buckets.empty()) return;
    worst_cases_.emplace_back(weighed.table, weighed.unknowns);
    for (const Table& table : weighed.extremes) worst_cases_.emplace_back(table, weighed.unknowns);
  }

  Estimate Of(const Metric& metric) {
    if (metric.needs == Needs::kNone) return own_.Of(metric);
    if (!weighed_.undefined.empty()) return Estimate::Undefined(weighed_.undefined);
    if (!Touches(weighed_.unknowns, metric.needs)) return OverStatedRanges(metric);

    Estimate bounds = worst_cases_.front().Bounds(metric);
    for (size_t i = 1; i < worst_cases_.size(); ++i) Cover(bounds, worst_cases_[i].Bounds(metric));
    bounds.reason = ThinReason(weighed_.unknowns, metric.needs);
    const bool bounded = bounds.lower || bounds.upper;
    if (bounded) bounds.method = "worst_case";
    if (!bounds.reason.empty() && (bounded || !metric.from_cells)) return bounds;

    Estimate estimate = OverStatedRanges(metric);
    if (estimate.value && bounded) {
      estimate = WithEnds(std::move(estimate));
      Cover(estimate, bounds);
      estimate.method = bounds.method;
    }
    return estimate;
  }

 private:
  Estimate OverStatedRanges(const Metric& metric) {
    Estimate estimate = ByDesign(metric, own_);
    if (!estimate.value) return estimate;
    for (Evaluation& table : extremes_) {
      const Estimate extreme = WithEnds(ByDesign(metric, table));
      if (!extreme.value || extreme.value == estimate.value) continue;
      estimate = WithEnds(std::move(estimate));
      Cover(estimate, extreme);
      estimate.method = "stated_range";
    }
    return estimate;
  }

  Estimate ByDesign(const Metric& metric, Evaluation& table) const {
    if (!HasDesign(weighed_) || !metric.from_cells) return table.Of(metric);
    const Table& own = weighed_.table;
    const double effect = DesignEffect(metric, weighed_);
    Table adjusted = WithoutBuckets(table.table());
    for (double Cells::*cell : kEachCell) {
      if (own.variances.*cell <= 0) continue;
      adjusted.variances.*cell *= effect * weighed_.independent.*cell / own.variances.*cell;
    }
    return Compute(metric, adjusted);
  }

  const Weighed& weighed_;
  Evaluation own_;
  std::vector<Evaluation> extremes_;
  std::vector<WorstCase> worst_cases_;
};

}  // namespace

std::vector<Estimate> Measure(const Weighed& weighed, std::span<const Metric* const> metrics) {
  std::vector<Estimate> estimates;
  if (metrics.empty()) return estimates;
  Measurer measurer(weighed);
  estimates.reserve(metrics.size());
  for (const Metric* metric : metrics) estimates.push_back(measurer.Of(*metric));
  return estimates;
}

}  // namespace hindsight
