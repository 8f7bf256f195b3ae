#include "lib/analysis/pairing.h"

#include <algorithm>
#include <array>
#include <utility>

namespace hindsight {
namespace {

Count Weigh(double rows, const PairWeight& by) {
  return {rows * by.weight, by.weight_squared / by.weight};
}

void AddChange(Fixed sum, Fixed sum_of_squares, double weight, int sign, LossSums& to) {
  to.sum += sign * weight * FromFixed(sum);
  to.sum_of_squares += weight * FromFixed(sum_of_squares);
}

void AddPairSums(const PairSums& sums, const PairWeight& by, bool swapped, PairedClass& to) {
  for (const int a : {0, 1}) {
    for (const int b : {0, 1}) {
      Count& cell = swapped ? to.by_flags[b][a] : to.by_flags[a][b];
      cell = cell + Weigh(sums.by_flags[a][b], by);
    }
  }
  to.rose = to.rose + Weigh(swapped ? sums.fell : sums.rose, by);
  to.fell = to.fell + Weigh(swapped ? sums.rose : sums.fell, by);
  to.level = to.level + Weigh(RowsOf(sums) - sums.rose - sums.fell, by);
  const int sign = swapped ? -1 : 1;
  AddChange(sums.shift, sums.shift_squared, by.weight, sign, to.shift);
  AddChange(sums.brier_change, sums.brier_change_squared, by.weight, sign, to.brier_change);
}

// Fills in one model's buckets, which only rank, and returns the highest key of each.
std::vector<uint64_t> TabulateScores(const ScoreSketch& sketch, const PairWeights& weights,
                                     Table& table) {
  std::vector<uint64_t> keys;
  table.exact = sketch.exact();
  for (const SparseCounts::Entry& entry : sketch.entries()) {
    const auto by = weights.find(entry.column);
    if (by == weights.end()) continue;
    if (keys.empty() || keys.back() != sketch.HighestKey(entry.key)) {
      keys.push_back(sketch.HighestKey(entry.key));
      table.buckets.emplace_back();
    }
    Bucket& bucket = table.buckets.back();
    (by->second.positive ? bucket.positives : bucket.negatives) += entry.count * by->second.weight;
  }
  return keys;
}

JointBucket::Run RunOf(const std::vector<uint64_t>& highest_keys, PairTally::KeyRange range) {
  const auto place = [&](auto found) { return static_cast<size_t>(found - highest_keys.begin()); };
  return {place(std::ranges::lower_bound(highest_keys, range.lowest)),
          place(std::ranges::upper_bound(highest_keys, range.highest))};
}

// The mean weight, and mean squared weight, of the audited rows that the first model has there.
PairWeight AuditWeight(Stratum stratum, const Strata& first, PairWeight plain) {
  const double rows = first.Rows(stratum);
  stratum.weighted = true;
  const auto twin = first.columns.find(stratum.column());
  if (twin == first.columns.end() || rows <= 0) return plain;
  return {plain.positive, twin->second.weight / rows, twin->second.weight_squared / rows};
}

}  // namespace

double RowsOf(const PairSums& sums) {
  return sums.by_flags[0][0] + sums.by_flags[0][1] + sums.by_flags[1][0] + sums.by_flags[1][1];
}

PairWeights ObservedPairWeights(const PairTally& pair, const LabelRules& rules) {
  PairWeights weights;
  for (const PairSums& sums : pair.sums()) {
    const Stratum stratum = Stratum::Of(sums.column);
    const Outcome outcome = rules.OutcomeOf(stratum);
    if (rules.InPopulation(stratum) && outcome != Outcome::kNone && outcome != Outcome::kExcluded) {
      weights[sums.column] = {.positive = outcome == Outcome::kPositive};
    }
  }
  return weights;
}

PairWeights MaturePairWeights(const PairTally& pair, const LabelRules& rules, const Strata& first,
                              const Weighed& weighed) {
  SideSet by_audit;
  for (const SideSummary& side : weighed.sides) {
    by_audit[side.side] = side.method == SideSummary::Method::kAudit;
  }
  PairWeights weights = ObservedPairWeights(pair, rules);
  SideCounts counts;
  std::array<double, kSideCount> stood_for{};
  for (const PairSums& sums : pair.sums()) {
    const Stratum stratum = Stratum::Of(sums.column);
    rules.Count(stratum, RowsOf(sums), counts);
    if (by_audit[stratum.side] && !stratum.audited) weights.erase(sums.column);
    const auto by = weights.find(sums.column);
    if (by == weights.end()) continue;
    if (by_audit[stratum.side]) by->second = AuditWeight(stratum, first, by->second);
    stood_for[stratum.side] += RowsOf(sums) * by->second.weight;
  }
  for (auto& [column, by] : weights) {
    const uint16_t side = Stratum::Of(column).side;
    const double factor = counts[side].rows / stood_for[side];
    by.weight *= factor;
    by.weight_squared *= Square(factor);
  }
  return weights;
}

PairedTable TabulatePair(const PairTally& pair, const PairWeights& weights,
                         const ScoreSettings& score, bool swapped) {
  PairedTable table{.probability = score.probability};
  for (const PairSums& sums : pair.sums()) {
    const auto by = weights.find(sums.column);
    if (by == weights.end()) continue;
    AddPairSums(sums, by->second, swapped, by->second.positive ? table.positives : table.negatives);
  }
  const size_t first = swapped ? 1 : 0;
  const std::array keys = {TabulateScores(pair.scores(first), weights, table.models[0]),
                           TabulateScores(pair.scores(1 - first), weights, table.models[1])};
  for (const SparseCounts::Entry& entry : pair.joint().entries()) {
    const auto by = weights.find(entry.column);
    if (by == weights.end()) continue;
    table.joint.push_back({{RunOf(keys[0], pair.KeysOf(entry.key, first)),
                            RunOf(keys[1], pair.KeysOf(entry.key, 1 - first))},
                           by->second.positive,
                           Weigh(entry.count, by->second)});
  }
  return table;
}

}  // namespace hindsight
