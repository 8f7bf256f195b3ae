#include "lib/stats/curves.h"

#include <algorithm>

#include "lib/stats/money.h"
#include "lib/stats/ranking.h"
#include "lib/stats/variance_walk.h"

namespace hindsight {
namespace {

double RateOf(double hits, double misses) { return hits > 0 ? hits / (hits + misses) : 0; }

Cells Blend(const Cells& a, const Cells& b, double share) {
  return {std::lerp(a.tp, b.tp, share), std::lerp(a.fp, b.fp, share), std::lerp(a.fn, b.fn, share),
          std::lerp(a.tn, b.tn, share)};
}

// How far apart two points are drawn.
double Stride(const Cells& a, const Cells& b) {
  return std::abs(RateOf(a.tp, a.fn) - RateOf(b.tp, b.fn)) +
         std::abs(RateOf(a.fp, a.tn) - RateOf(b.fp, b.tn));
}

// Higher is better; none where the cut-off does not meet the goal.
std::optional<double> Merit(const CutOff& point, const Goal& goal) {
  const Cells& cells = point.cells;
  const double recall = RateOf(cells.tp, cells.fn);
  const double specificity = RateOf(cells.tn, cells.fp);
  const auto given = [&](double rate, double merit) {
    return rate >= goal.target - 1e-12 ? std::optional(merit) : std::nullopt;
  };
  switch (goal.kind) {
    case Goal::Kind::kYouden:
      return recall + specificity;
    case Goal::Kind::kCorner:
      return -Square(1 - recall) - Square(1 - specificity);
    case Goal::Kind::kCost:
      return -TotalCost(cells, goal.costs);
    case Goal::Kind::kRecall:
      return given(recall, specificity);
    case Goal::Kind::kSpecificity:
      return given(specificity, recall);
    case Goal::Kind::kPrecision:
      return given(RateOf(cells.tp, cells.fp), recall);
    case Goal::Kind::kCapacity:
      if (point.flagged_rows <= goal.target) return point.flagged_rows;
  }
  return std::nullopt;
}

}  // namespace

std::vector<CutOff> CutOffs(const Table& table) {
  const size_t count = table.buckets.size();
  VarianceWalk of_positives(table, &Bucket::positives);
  VarianceWalk of_negatives(table, &Bucket::negatives);
  std::vector<CutOff> curve(count + 1);
  std::vector<ClassTotals> variances(count);
  // Each side is summed from its own end, so that an empty cell is exactly 0.
  for (size_t i = 0; i < count; ++i) {
    const Bucket& bucket = table.buckets[i];
    variances[i] = {of_positives.Next(bucket), of_negatives.Next(bucket)};
    CutOff& point = curve[count - i - 1] = curve[count - i];
    point.cells.fn += bucket.positives;
    point.cells.tn += bucket.negatives;
    point.variances.fn += variances[i].positives;
    point.variances.tn += variances[i].negatives;
  }
  for (size_t i = 1; i <= count; ++i) {
    const Bucket& bucket = table.buckets[count - i];
    const CutOff& above = curve[i - 1];
    CutOff& point = curve[i];
    point.threshold = bucket.lowest;
    point.cells.tp = above.cells.tp + bucket.positives;
    point.cells.fp = above.cells.fp + bucket.negatives;
    point.variances.tp = above.variances.tp + variances[count - i].positives;
    point.variances.fp = above.variances.fp + variances[count - i].negatives;
    point.flagged_rows = above.flagged_rows + bucket.rows;
    point.flagged_unlabelled = above.flagged_unlabelled + bucket.unlabelled;
  }
  return curve;
}

CutOff CutOffAt(const Table& table, double threshold) {
  const auto lowest = std::ranges::lower_bound(table.buckets, threshold, {}, &Bucket::score);
  CutOff point = CutOffs(table)[table.buckets.end() - lowest];
  point.threshold = threshold;
  return point;
}

CutOff TopRows(std::span<const CutOff> curve, double rows) {
  const auto after = std::ranges::lower_bound(curve, rows, {}, &CutOff::flagged_rows);
  if (after == curve.end()) return curve.back();
  if (after == curve.begin()) return curve.front();
  const CutOff& before = after[-1];
  const double share = (rows - before.flagged_rows) / (after->flagged_rows - before.flagged_rows);
  return {after->threshold, Blend(before.cells, after->cells, share),
          Blend(before.variances, after->variances, share), rows,
          std::lerp(before.flagged_unlabelled, after->flagged_unlabelled, share)};
}

std::vector<CutOff> Thinned(std::span<const CutOff> curve, size_t most) {
  if (curve.size() <= most) return {curve.begin(), curve.end()};
  // The whole curve is 2 long.
  const double least_stride = 2.0 / (most - 2);
  std::vector<CutOff> kept = {curve.front()};
  for (const CutOff& point : curve.subspan(1, curve.size() - 2)) {
    if (Stride(kept.back().cells, point.cells) >= least_stride) kept.push_back(point);
  }
  kept.push_back(curve.back());
  return kept;
}

Estimate PartialAuc(const Table& table, double max_fpr) {
  const auto [positives, negatives] = TotalsOf(table);
  if (positives <= 0) return Estimate::Undefined(kNoPositives);
  if (negatives <= 0) return Estimate::Undefined(kNoNegatives);

  // `area` and `squares` integrate recall and its square along the curve.
  double fpr = 0;
  double recall = 0;
  double area = 0;
  double squares = 0;
  double beyond_squares = 0;  // The mean square of the area that each positive adds.
  double tied = 0;
  for (auto bucket = table.buckets.rbegin(); bucket != table.buckets.rend(); ++bucket) {
    const double whole = bucket->negatives / negatives;
    const double width = std::min(whole, max_fpr - fpr);
    const double rise = bucket->positives / positives * (whole > 0 ? width / whole : 1);
    area += width * (recall + rise / 2);
    squares += width * Square(recall + rise / 2);
    beyond_squares += rise * Square(max_fpr - fpr - width / 2);
    tied += width * bucket->positives / positives;
    recall += rise;
    fpr += width;
    if (width < whole) break;
  }
  // DeLong's argument with placements cut off at `max_fpr` (Dodd and Pepe 2003). A negative within
  // the range costs the recall between its own place and the end of the range.
  const double cost = recall * max_fpr - area;
  const double cost_squares = Square(recall) * max_fpr - 2 * recall * area + squares;
  const Confusion cells = Confusion::Of(table);
  const double variance = (beyond_squares - Square(area)) * cells.positives().weight / positives +
                          (cost_squares - Square(cost)) * cells.fp.weight / negatives;
  const double chance = Square(max_fpr) / 2;
  const double scale = 0.5 / (max_fpr - chance);
  const double value = 0.5 + (area - chance) * scale;
  Estimate estimate = variance > 1e-18 * Square(max_fpr)
                          ? Clamped(Normal(value, variance * Square(scale), "delong"), 0, 1)
                          : Estimate{.value = value, .method = "mcclish"};
  estimate.error_bound = table.exact ? 0 : tied * scale;
  return estimate;
}

std::optional<CutOff> ChooseCutOff(std::span<const CutOff> curve, const Goal& goal) {
  std::optional<CutOff> best;
  double best_merit = 0;
  for (const CutOff& point : curve) {
    const std::optional<double> merit = Merit(point, goal);
    if (!merit || (best && *merit <= best_merit + 1e-13 * std::abs(best_merit))) continue;
    best = point;
    best_merit = *merit;
  }
  return best;
}

}  // namespace hindsight
