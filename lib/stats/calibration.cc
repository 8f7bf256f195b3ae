#include "lib/stats/calibration.h"

#include <algorithm>

#include "lib/base/text.h"
#include "lib/stats/logistic_fit.h"
#include "lib/stats/ranking.h"
#include "lib/stats/rates.h"
#include "lib/stats/variance_walk.h"

namespace hindsight {
namespace {

// Pool adjacent violators.
std::vector<Recalibration::Knot> IsotonicKnots(const Table& table) {
  struct Block {
    double lowest;
    double highest;
    double positives;
    double rows;
  };
  std::vector<Block> blocks;
  for (const Bucket& bucket : table.buckets) {
    Block block{bucket.score, bucket.score, bucket.positives, bucket.positives + bucket.negatives};
    if (block.rows <= 0) continue;
    for (; !blocks.empty(); blocks.pop_back()) {
      const Block& last = blocks.back();
      if (last.positives * block.rows < block.positives * last.rows) break;
      block = {last.lowest, block.highest, last.positives + block.positives,
               last.rows + block.rows};
    }
    blocks.push_back(block);
  }
  std::vector<Recalibration::Knot> knots;
  for (const Block& block : blocks) {
    knots.push_back({block.lowest, block.positives / block.rows});
    if (block.highest > block.lowest)
      knots.push_back({block.highest, block.positives / block.rows});
  }
  return knots;
}

absl::Status Unfit(std::string_view why) { return absl::FailedPreconditionError(ToAbsl(why)); }

}  // namespace

std::vector<ReliabilityBin> QuantileBins(const Table& table, int count) {
  const auto [positives, negatives] = TotalsOf(table);
  VarianceWalk of_positives(table, &Bucket::positives);
  VarianceWalk of_negatives(table, &Bucket::negatives);
  const auto counted = [](double rows, double variance, double usual_weight) {
    return Count{rows, rows > 0 ? variance / rows : usual_weight};
  };

  std::vector<ReliabilityBin> bins;
  double below = 0;
  int last_place = -1;
  for (const Bucket& bucket : table.buckets) {
    const double rows = bucket.positives + bucket.negatives;
    if (rows <= 0) continue;
    const int place = static_cast<int>(count * (below + rows / 2) / (positives + negatives));
    if (place != last_place) bins.push_back({.lowest = bucket.lowest});
    ReliabilityBin& bin = bins.back();
    bin.highest = bucket.score;
    bin.score_sum += rows * bucket.score;
    bin.negatives = bin.negatives + counted(bucket.negatives, of_negatives.Next(bucket), 1);
    bin.positives =
        bin.positives + counted(bucket.positives, of_positives.Next(bucket), bin.negatives.weight);
    below += rows;
    last_place = place;
  }
  return bins;
}

absl::StatusOr<ChiSquaredTest> HosmerLemeshow(std::span<const ReliabilityBin> bins) {
  if (bins.empty()) return Unfit(kNoOutcomes);
  ChiSquaredTest test;
  for (const ReliabilityBin& bin : bins) {
    const double variance = bin.predicted() * (1 - bin.predicted());
    const double gap = bin.positives.total / bin.rows() - bin.predicted();
    if (variance <= 0 && gap != 0) return Unfit("an outcome had a probability of exactly 0");
    if (variance <= 0) continue;
    test.statistic += Square(gap) * (bin.positives + bin.negatives).effective_rows() / variance;
    ++test.degrees_of_freedom;
  }
  if (test.degrees_of_freedom > 0) test.p = ChiSquaredTail(test.statistic, test.degrees_of_freedom);
  return test;
}

Estimate ObservedToExpected(const Table& table) {
  if (!table.probability) return Estimate::Undefined(kNotProbabilities);
  const Estimate prevalence = Prevalence(Confusion::Of(table));
  if (!prevalence.value) return Estimate::Undefined(prevalence.reason);
  double rows = 0;
  double expected = 0;
  for (const CalibrationBin& bin : table.bins) {
    rows += bin.rows;
    expected += bin.score_sum;
  }
  if (expected <= 0) return Estimate::Undefined("every probability is 0");
  return Transformed(prevalence, [&](double share) { return share * rows / expected; });
}

double Recalibration::operator()(double score) const {
  if (knots.empty()) return Logistic(intercept + slope * (of_logit ? ClippedLogit(score) : score));
  const auto after = std::ranges::upper_bound(knots, score, {}, &Knot::score);
  if (after == knots.begin()) return after->probability;
  const Knot& before = after[-1];
  if (after == knots.end()) return before.probability;
  return std::lerp(before.probability, after->probability,
                   (score - before.score) / (after->score - before.score));
}

absl::StatusOr<Recalibration> FitRecalibration(const Table& table, Recalibration::Method method) {
  const ClassTotals totals = TotalsOf(table);
  if (totals.positives <= 0) return Unfit(kNoPositives);
  if (totals.negatives <= 0) return Unfit(kNoNegatives);
  if (method == Recalibration::Method::kIsotonic) {
    return Recalibration{.knots = IsotonicKnots(table)};
  }
  const bool platt = method == Recalibration::Method::kPlatt;
  if (!platt && !table.probability) return Unfit(kNotProbabilities);
  const LogisticFit fit = FitLogistic(table, platt ? FreeTerms::kBoth : FreeTerms::kSlope);
  if (!fit.slope.value) return Unfit(fit.slope.reason);
  if (!platt && *fit.slope.value <= 0) return Unfit("no positive temperature fits");
  return Recalibration{table.probability, *fit.intercept.value, *fit.slope.value};
}

Table Recalibrated(Table table, const Recalibration& map) {
  table.probability = true;
  table.bins = {};
  table.brier = table.log_loss = {};
  for (Bucket& bucket : table.buckets) {
    const double p = bucket.score = map(bucket.score);
    bucket.lowest = map(bucket.lowest);
    const double rows = bucket.positives + bucket.negatives;
    CalibrationBin& bin = table.bins[CalibrationBinOf(p)];
    bin = {bin.rows + rows, bin.positives + bucket.positives, bin.score_sum + rows * p};
    for (const bool positive : {true, false}) {
      const double of_class = positive ? bucket.positives : bucket.negatives;
      const RowLosses losses = LossesOf(p, positive);
      table.brier.AddRows(of_class, losses.brier);
      table.log_loss.AddRows(of_class, losses.log_loss);
    }
  }
  if (map.slope < 0) std::ranges::reverse(table.buckets);
  return table;
}

}  // namespace hindsight
