#include "lib/stats/ranking.h"

#include <algorithm>

#include "lib/stats/rates.h"
#include "lib/stats/variance_walk.h"

namespace hindsight {
namespace {

// One class's part of DeLong's variance: the spread of its placement values about the AUC.
class PlacementSpread {
 public:
  PlacementSpread(const Table& table, double Bucket::*kind) : kind_(kind), walk_(table, kind) {}

  void Add(const Bucket& bucket, double deviation) {
    const double variance = walk_.Next(bucket);
    total_ += bucket.*kind_;
    variance_ += variance;
    squares_ += variance * Square(deviation);
  }
  double effective_rows() const { return Square(total_) / variance_; }
  double variance() const { return squares_ / (Square(total_) - variance_); }

 private:
  double Bucket::*kind_;
  VarianceWalk walk_;
  double total_ = 0;
  double variance_ = 0;
  double squares_ = 0;
};

// How far the AUC would fall had one more row of the audit been of the wrong class for its score.
double HarmOfOneAuditedRow(const Table& table, ClassTotals totals, double auc) {
  double harm = 0;
  double unseen = 0;
  ClassTotals below;
  for (const Bucket& bucket : table.buckets) {
    const double rows = (bucket.positives + bucket.negatives) * (1 - 1 / bucket.row_weight);
    const double as_positive = auc - (below.negatives + bucket.negatives / 2) / totals.negatives;
    const double as_negative =
        auc - 1 + (below.positives + bucket.positives / 2) / totals.positives;
    harm += rows * (bucket.row_weight - 1) *
            std::max({as_positive / totals.positives, as_negative / totals.negatives, 0.0});
    unseen += rows;
    below.positives += bucket.positives;
    below.negatives += bucket.negatives;
  }
  return unseen > 0 ? harm / unseen : 0;
}

// The sum of the precision at each positive of a bucket, at its least, as expected, and at most.
struct PrecisionSums {
  double least = 0;
  double expected = 0;
  double most = 0;
};

PrecisionSums MixedBucket(const Bucket& bucket, double tp_above, double fp_above) {
  const double p = bucket.positives;
  const double fp = fp_above + bucket.negatives;
  if (fp <= 0) return {p, p, p};
  // Precision is concave in the positives passed, so a chord lies under it.
  const double least = p * (tp_above / (tp_above + fp) + (tp_above + p) / (tp_above + p + fp)) / 2;
  const double most = p * (tp_above + p) / (tp_above + p + fp_above);
  // The k-th positive comes after k * pace rows of the bucket; the sum over k is an integral.
  const double step = std::min(1.0, p);
  const double pace = 1 + bucket.negatives / (p + step);
  const double above = tp_above + fp_above;
  const double expected =
      (p + (tp_above - above / pace) * std::log1p(pace * p / (above + pace * step / 2))) / pace;
  return {least, std::max(least, std::min(expected, most)), most};
}

}  // namespace

ClassTotals TotalsOf(const Table& table) {
  ClassTotals totals;
  for (const Bucket& bucket : table.buckets) {
    totals.positives += bucket.positives;
    totals.negatives += bucket.negatives;
  }
  return totals;
}

Estimate Auc(const Table& table) {
  const auto [positives, negatives] = TotalsOf(table);
  if (positives <= 0) return Estimate::Undefined(kNoPositives);
  if (negatives <= 0) return Estimate::Undefined(kNoNegatives);

  double ordered = 0;
  double tied = 0;
  double negatives_below = 0;
  for (const Bucket& bucket : table.buckets) {
    ordered += bucket.positives * negatives_below;
    tied += bucket.positives * bucket.negatives;
    negatives_below += bucket.negatives;
  }
  const double pairs = positives * negatives;
  const double auc = std::min(1.0, (ordered + tied / 2) / pairs);

  PlacementSpread of_positives(table, &Bucket::positives);
  PlacementSpread of_negatives(table, &Bucket::negatives);
  double positives_above = positives;
  negatives_below = 0;
  for (const Bucket& bucket : table.buckets) {
    of_positives.Add(bucket, (negatives_below + bucket.negatives / 2) / negatives - auc);
    of_negatives.Add(bucket, (positives_above - bucket.positives / 2) / positives - auc);
    negatives_below += bucket.negatives;
    positives_above -= bucket.positives;
  }

  const double fewer = std::min(of_positives.effective_rows(), of_negatives.effective_rows());
  const bool separated = std::min(auc, 1 - auc) < 1e-14;
  Estimate estimate =
      fewer < 1.5 || separated
          ? Wilson({auc, fewer})
          : Clamped(Normal(auc, of_positives.variance() + of_negatives.variance(), "delong"), 0, 1);
  if (table.uneven) {
    // An audit that happens to find few such rows sees both a high AUC and little noise. The lower
    // limit allows for them as the score interval of a Poisson count does.
    const double shift = Square(kZ95) / 2 * HarmOfOneAuditedRow(table, {positives, negatives}, auc);
    estimate.lower = std::max(auc - shift - std::hypot(auc - *estimate.lower, shift), 0.0);
  }
  estimate.error_bound = table.exact ? 0 : tied / 2 / pairs;
  return estimate;
}

Estimate AveragePrecision(const Table& table) {
  double tp = 0;
  double fp = 0;
  PrecisionSums sums;
  for (size_t i = table.buckets.size(); i-- > 0;) {
    const Bucket& bucket = table.buckets[i];
    if (bucket.positives > 0 && !table.exact) {
      const PrecisionSums part = MixedBucket(bucket, tp, fp);
      sums = {sums.least + part.least, sums.expected + part.expected, sums.most + part.most};
    }
    tp += bucket.positives;
    fp += bucket.negatives;
    if (bucket.positives > 0 && table.exact) sums.expected += bucket.positives * tp / (tp + fp);
  }
  if (tp <= 0) return Estimate::Undefined(kNoPositives);
  if (fp <= 0) return Estimate::Undefined(kNoNegatives);

  const Share share{std::min(1.0, sums.expected / tp),
                    tp / Confusion::Of(table).positives().weight};
  Estimate estimate = Wilson(share);
  // The logit interval spans everything as the share nears 1; Wilson's then says more.
  if ((1 - share.value) * share.rows >= 1 && share.value * share.rows >= 1) {
    const double variance = 1 / (share.rows * share.value * (1 - share.value));
    estimate = Transformed(Normal(Logit(share.value), variance, "logit"), Logistic);
    estimate.value = share.value;
  }
  estimate.error_bound =
      table.exact ? 0 : std::max(sums.most - sums.expected, sums.expected - sums.least) / tp;
  return estimate;
}

}  // namespace hindsight
