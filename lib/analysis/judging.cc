#include "lib/analysis/judging.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "lib/sketch/score_scale.h"

namespace hindsight {
namespace {

void WidenTo(const Estimate& other, Estimate& estimate) {
  if (!estimate.lower || !estimate.upper || !other.lower || !other.upper) return;
  estimate.lower = std::min(estimate.lower, other.lower);
  estimate.upper = std::max(estimate.upper, other.upper);
}

// How many times the variance of `own` it would take to reach the width of `wider`.
double Inflation(const Estimate& wider, const Estimate& own) {
  if (!wider.lower || !wider.upper || !own.value) return 1;
  return std::max(1.0, Square((*wider.upper - *wider.lower) / (*own.upper - *own.lower)));
}

}  // namespace

void MatchIntervals(const Estimate& precision, const Estimate& recall, Table& table) {
  const double of_flagged = Inflation(precision, Precision(Confusion::Of(table)));
  table.variances.tp *= of_flagged;
  table.variances.fp *= of_flagged;
  // Recall's variance goes with fn * tp.weight + tp * fn.weight; the rest is laid on the misses.
  const Confusion c = Confusion::Of(table);
  if (c.tp.total <= 0) return;
  const double spread = c.fn.total * c.tp.weight + c.tp.total * c.fn.weight;
  table.variances.fn += c.fn.total * (Inflation(recall, Recall(c)) - 1) * spread / c.tp.total;
}

std::string_view WhyUnknown(const Weighed& weighed, Needs needs) {
  if (needs == Needs::kNone) return {};
  if (!weighed.undefined.empty()) return weighed.undefined;
  const Unknowns& unknowns = weighed.unknowns;
  if (needs != Needs::kUnflagged && !unknowns.flagged_reason.empty()) {
    return unknowns.flagged_reason;
  }
  return needs == Needs::kFlagged ? std::string_view() : unknowns.unflagged_reason;
}

Estimate Judge(const Weighed& weighed, const std::function<Estimate(const Table&)>& statistic,
               Needs needs) {
  if (const std::string_view why = WhyUnknown(weighed, needs); !why.empty()) {
    return Estimate::Undefined(why);
  }
  Estimate estimate = statistic(weighed.table);
  for (const Table& extreme : weighed.extremes) WidenTo(statistic(extreme), estimate);
  return estimate;
}

OperatingPoint Operate(const Weighed& weighed, const std::function<CutOff(const Table&)>& cut) {
  OperatingPoint point{.cut_off = cut(weighed.table), .cells_known = WhyUnknown(weighed).empty()};
  std::vector<Confusion> extremes;
  extremes.reserve(weighed.extremes.size());
  for (const Table& extreme : weighed.extremes) extremes.push_back(cut(extreme).confusion());
  const auto rate = [&](Estimate (*statistic)(const Confusion&), Needs needs) {
    if (const std::string_view why = WhyUnknown(weighed, needs); !why.empty()) {
      return Estimate::Undefined(why);
    }
    Estimate estimate = statistic(point.cut_off.confusion());
    for (const Confusion& extreme : extremes) WidenTo(statistic(extreme), estimate);
    return estimate;
  };
  const bool flags_more = point.cut_off.flagged_rows > weighed.table.flagged_rows;
  point.precision = rate(Precision, flags_more ? Needs::kAll : Needs::kFlagged);
  point.recall = rate(Recall, Needs::kAll);
  point.specificity = rate(Specificity, Needs::kAll);
  return point;
}

CutOff AsFlagged(const Table& table) {
  double above = 0;
  double unlabelled = 0;
  for (auto bucket = table.buckets.rbegin(); bucket != table.buckets.rend(); ++bucket) {
    const double rows = std::min(bucket->rows, table.flagged_rows - above);
    if (rows > 0) unlabelled += bucket->unlabelled * rows / bucket->rows;
    above += rows;
  }
  return {.cells = table.cells,
          .variances = table.variances,
          .flagged_rows = table.flagged_rows,
          .flagged_unlabelled = unlabelled};
}

double SentThreshold(const ScoreSettings& score, double oriented) {
  const ScoreScale scale(score);
  const double sent = scale.Oriented(oriented);
  if (!score.probability || score.higher_is_positive) return sent;
  // 1 - (1 - p) is not quite p, and may fall short of it.
  const double rounded = std::round(sent * 1e12) / 1e12;
  if (scale.Oriented(rounded) == oriented) return rounded;
  return sent + std::numeric_limits<double>::epsilon() / 2;
}

std::optional<Cells> CellCosts(const MonitorSettings& settings) {
  const std::optional<Costs>& costs = settings.costs;
  if (!costs) return std::nullopt;
  return Cells{costs->tp, costs->fp, costs->fn, costs->tn};
}

}  // namespace hindsight
