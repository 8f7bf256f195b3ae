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

// Takes out of the negatives the positives that have no label yet, which look like those that have.
void RemovePairSums(PairSums sums, double weight, bool swapped, PairedClass& negatives) {
  sums.brier_change += 2 * sums.shift;  // As it is for a negative.
  PairedClass hidden;
  AddPairSums(sums, {.weight = weight, .weight_squared = Square(weight)}, swapped, hidden);
  const auto remove = [](Count rows, Count& from) {
    const double left = std::max(from.total - rows.total, 0.0);
    from = {left, (from.variance() + rows.variance() + from.weight) / (left + 1)};
  };
  for (const int a : {0, 1}) {
    for (const int b : {0, 1}) remove(hidden.by_flags[a][b], negatives.by_flags[a][b]);
  }
  for (const auto move : {&PairedClass::rose, &PairedClass::fell, &PairedClass::level}) {
    remove(hidden.*move, negatives.*move);
  }
  negatives.shift.sum -= hidden.shift.sum;
  negatives.brier_change.sum -= hidden.brier_change.sum;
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
    bucket.negatives -= entry.count * by->second.among_negatives;
  }
  // A bucket that has given more negatives than it had takes them from those below.
  double owed = 0;
  for (auto bucket = table.buckets.rbegin(); bucket != table.buckets.rend(); ++bucket) {
    const double left = bucket->negatives - owed;
    owed = std::max(-left, 0.0);
    bucket->negatives = std::max(left, 0.0);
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

std::optional<PairWeights> EstimatedPairWeights(PairWeights mature, const LabelRules& rules,
                                                const Weighed& so_far, const Weighed& in_the_end) {
  const auto cells_of = [](const Weighed& weighed, uint16_t side) {
    const auto found = std::ranges::find(weighed.sides, side, &SideSummary::side);
    return found == weighed.sides.end() ? Cells() : found->cells;
  };
  const Table& table = in_the_end.table;
  if (so_far.table.cells.fn <= 0 && table.cells.fn >= 1) return std::nullopt;
  if (so_far.table.cells.tp <= 0 && table.cells.tp >= 1) return std::nullopt;
  for (auto& [column, by] : mature) {
    const Stratum stratum = Stratum::Of(column);
    const bool hide_in_silence = rules.SilenceIsNegative(stratum) && !rules.audited(stratum.side);
    double Cells::*cell = stratum.flagged ? &Cells::fp : &Cells::tn;
    if (by.positive) cell = stratum.flagged ? &Cells::tp : &Cells::fn;
    const double counted = cells_of(so_far, stratum.side).*cell;
    const double to_be = cells_of(in_the_end, stratum.side).*cell;
    if (counted <= 0 || to_be <= 0 || (hide_in_silence && !by.positive)) continue;
    const double factor = to_be / counted;
    if (hide_in_silence) by.among_negatives = by.weight * std::max(factor - 1, 0.0);
    by.weight *= factor;
    // The cell's variance carries the doubt of the delay.
    by.weight_squared = std::max(by.weight_squared * Square(factor),
                                 by.weight * table.variances.*cell / table.cells.*cell);
  }
  return mature;
}

PairedTable TabulatePair(const PairTally& pair, const PairWeights& weights,
                         const ScoreSettings& score, bool swapped) {
  PairedTable table{.probability = score.probability};
  for (const PairSums& sums : pair.sums()) {
    const auto by = weights.find(sums.column);
    if (by == weights.end()) continue;
    AddPairSums(sums, by->second, swapped, by->second.positive ? table.positives : table.negatives);
  }
  for (const PairSums& sums : pair.sums()) {
    const auto by = weights.find(sums.column);
    if (by == weights.end() || by->second.among_negatives <= 0) continue;
    RemovePairSums(sums, by->second.among_negatives, swapped, table.negatives);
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
