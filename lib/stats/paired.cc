#include "lib/stats/paired.h"

#include <algorithm>

#include "lib/stats/distributions.h"
#include "lib/stats/losses.h"
#include "lib/stats/ranking.h"

namespace hindsight {
namespace {

std::optional<PairedChange> WhyNoChange(const PairedTable& table) {
  if (table.positives.all().total <= 0) return PairedChange{Estimate::Undefined(kNoPositives)};
  if (table.negatives.all().total <= 0) return PairedChange{Estimate::Undefined(kNoNegatives)};
  return std::nullopt;
}

PairedChange ZTest(double value, double variance, std::string_view method) {
  if (!std::isfinite(variance)) return {{.value = value, .method = method}};
  if (variance > 1e-24) {
    const double z = value / std::sqrt(variance);
    return {Normal(value, variance, method), z, TwoSidedP(z)};
  }
  // Every row changed alike: by nothing, or else there is no spread to judge the change by.
  if (std::abs(value) < 1e-12) return {Normal(value, 0, method), 0, 1};
  return {{.value = value, .method = method}};
}

// For one model and class: the share of the other class that its rows are ranked rightly against,
// less the AUC, summed up to each bucket.
class Placements {
 public:
  Placements(const Table& table, bool positive, double auc) {
    const auto [positives, negatives] = TotalsOf(table);
    double others_below = 0;
    for (const Bucket& bucket : table.buckets) {
      const double own = positive ? bucket.positives : bucket.negatives;
      const double others = positive ? bucket.negatives : bucket.positives;
      const double below = (others_below + others / 2) / (positive ? negatives : positives);
      const double deviation = (positive ? below : 1 - below) - auc;
      const Sums& last = sums_.back();
      sums_.push_back({last.rows + own, last.deviation + own * deviation,
                       last.square + own * Square(deviation)});
      others_below += others;
    }
  }

  struct Spread {
    double mean;
    double variance;
  };

  Spread Within(JointBucket::Run run) const {
    const Sums& from = sums_[run.begin];
    const Sums& to = sums_[run.end];
    const double rows = to.rows - from.rows;
    if (rows <= 0) return {0, 0};
    const double mean = (to.deviation - from.deviation) / rows;
    if (run.end - run.begin == 1) return {mean, 0};
    return {mean, std::max(0.0, (to.square - from.square) / rows - Square(mean))};
  }

 private:
  struct Sums {
    double rows = 0;
    double deviation = 0;
    double square = 0;
  };
  std::vector<Sums> sums_{1};
};

double PlacementChangeVariance(const PairedTable& table, bool positive, double first_auc,
                               double second_auc) {
  const Placements first(table.models[0], positive, first_auc);
  const Placements second(table.models[1], positive, second_auc);
  double squares = 0;
  for (const JointBucket& bucket : table.joint) {
    if (bucket.positive != positive) continue;
    const Placements::Spread a = first.Within(bucket.runs[0]);
    const Placements::Spread b = second.Within(bucket.runs[1]);
    squares += bucket.rows.variance() * (Square(b.mean - a.mean) + a.variance + b.variance);
  }
  const Count all = (positive ? table.positives : table.negatives).all();
  return squares / (Square(all.total) - all.variance());
}

// The mean of a step of +1, -1 or 0, and the variance of that mean.
struct NetMove {
  double mean;
  double variance;
};

NetMove NetMoveOf(Count up, Count down, Count level) {
  const double total = up.total + down.total + level.total;
  const double mean = (up.total - down.total) / total;
  return {mean, (up.variance() * Square(1 - mean) + down.variance() * Square(1 + mean) +
                 level.variance() * Square(mean)) /
                    Square(total)};
}

Count SameFlag(const PairedClass& rows) { return rows.by_flags[0][0] + rows.by_flags[1][1]; }

NetMove FlagMove(const PairedClass& rows) {
  return NetMoveOf(rows.by_flags[0][1], rows.by_flags[1][0], SameFlag(rows));
}

PairedChange Reclassification(NetMove positives, NetMove negatives) {
  return ZTest(positives.mean - negatives.mean, positives.variance + negatives.variance, "pencina");
}

PairedChange McNemar(Count gained, Count lost, Count same) {
  const auto padded = [](Count count) { return Count{count.total + count.weight, count.weight}; };
  const NetMove move = NetMoveOf(padded(gained), padded(lost), same);
  PairedChange change{Clamped(Normal(move.mean, move.variance, "mcnemar"), -1, 1)};
  const double value = NetMoveOf(gained, lost, same).mean;
  change.estimate.value = value;
  change.estimate.lower = std::min(value, *change.estimate.lower);
  change.estimate.upper = std::max(value, *change.estimate.upper);
  const Count changed = gained + lost;
  change.z = changed.total > 0 ? (gained.total - lost.total) / std::sqrt(changed.variance()) : 0;
  change.p = SignTestP(gained.total / changed.weight, lost.total / changed.weight);
  return change;
}

}  // namespace

PairedChange AucChange(const PairedTable& table) {
  if (auto absent = WhyNoChange(table)) return *absent;
  const Estimate first = Auc(table.models[0]);
  const Estimate second = Auc(table.models[1]);
  if (!first.value || !second.value) return {Estimate::Undefined(kNoOutcomes)};
  const double variance = PlacementChangeVariance(table, true, *first.value, *second.value) +
                          PlacementChangeVariance(table, false, *first.value, *second.value);
  PairedChange change = ZTest(*second.value - *first.value, variance, "delong");
  change.estimate = Clamped(std::move(change.estimate), -1, 1);
  change.estimate.error_bound = *first.error_bound + *second.error_bound;
  return change;
}

PairedChange RecallChange(const PairedTable& table) {
  const PairedClass& rows = table.positives;
  if (rows.all().total <= 0) return {Estimate::Undefined(kNoPositives)};
  return McNemar(rows.by_flags[0][1], rows.by_flags[1][0], SameFlag(rows));
}

PairedChange SpecificityChange(const PairedTable& table) {
  const PairedClass& rows = table.negatives;
  if (rows.all().total <= 0) return {Estimate::Undefined(kNoNegatives)};
  return McNemar(rows.by_flags[1][0], rows.by_flags[0][1], SameFlag(rows));
}

PairedChange BrierChange(const PairedTable& table) {
  if (!table.probability) return {Estimate::Undefined(kNotProbabilities)};
  const Count all = table.positives.all() + table.negatives.all();
  if (all.total <= 0) return {Estimate::Undefined(kNoOutcomes)};
  LossSums sums = table.positives.brier_change;
  sums.Add(table.negatives.brier_change);
  return ZTest(sums.sum / all.total, VarianceOfMean(sums, all), "paired_normal");
}

PairedChange Idi(const PairedTable& table) {
  if (!table.probability) return {Estimate::Undefined(kNotProbabilities)};
  if (auto absent = WhyNoChange(table)) return *absent;
  const PairedClass& p = table.positives;
  const PairedClass& n = table.negatives;
  return ZTest(p.shift.sum / p.all().total - n.shift.sum / n.all().total,
               VarianceOfMean(p.shift, p.all()) + VarianceOfMean(n.shift, n.all()), "pencina");
}

PairedChange Nri(const PairedTable& table) {
  if (auto absent = WhyNoChange(table)) return *absent;
  return Reclassification(FlagMove(table.positives), FlagMove(table.negatives));
}

PairedChange ContinuousNri(const PairedTable& table) {
  if (!table.probability) return {Estimate::Undefined(kNotProbabilities)};
  if (auto absent = WhyNoChange(table)) return *absent;
  const auto move = [](const PairedClass& rows) {
    return NetMoveOf(rows.rose, rows.fell, rows.level);
  };
  return Reclassification(move(table.positives), move(table.negatives));
}

Confusion Combined(const PairedTable& table, bool (*flags)(bool, bool)) {
  Confusion cells;
  for (const bool first : {false, true}) {
    for (const bool second : {false, true}) {
      Count& positives = flags(first, second) ? cells.tp : cells.fn;
      Count& negatives = flags(first, second) ? cells.fp : cells.tn;
      positives = positives + table.positives.by_flags[first][second];
      negatives = negatives + table.negatives.by_flags[first][second];
    }
  }
  return cells;
}

}  // namespace hindsight
