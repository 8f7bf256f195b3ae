#include "lib/stats/rates.h"

#include <algorithm>

namespace hindsight {
namespace {

// An empty cell would have been weighed like the other cell of its side.
Count Weighed(double total, double variance, double mate, double mate_variance) {
  if (total > 0) return {total, variance > 0 ? variance / total : 1};
  return {0, mate > 0 && mate_variance > 0 ? mate_variance / mate : 1};
}

double LogShareVariance(Count hits, Count misses) {
  const Share share = ShareOf(hits, misses);
  return share.variance() / Square(share.value);
}

// The share of positives with a result over the share of negatives with it.
Estimate FlaggedRatio(const Confusion& c) {
  return LogNormal(ShareOf(c.tp, c.fn).value / ShareOf(c.fp, c.tn).value,
                   LogShareVariance(c.tp, c.fn) + LogShareVariance(c.fp, c.tn), "log");
}

Estimate CrossRatio(const Confusion& c) {
  return LogNormal(c.tp.total * c.tn.total / (c.fp.total * c.fn.total), LogOddsRatioVariance(c),
                   "log");
}

Estimate ZeroRatio(const Estimate& padded) {
  return {.value = 0, .lower = 0, .upper = padded.upper, .method = "log_haldane"};
}

Estimate LikelihoodRatio(const Confusion& c, std::string_view why_infinite) {
  if (c.positives().total <= 0) return Estimate::Undefined(kNoPositives);
  if (c.negatives().total <= 0) return Estimate::Undefined(kNoNegatives);
  if (c.fp.total <= 0) return Estimate::Undefined(why_infinite);
  if (c.tp.total <= 0) return ZeroRatio(FlaggedRatio(c.Padded()));
  if (c.fn.total + c.tn.total > 0) return FlaggedRatio(c);
  // Every row has this result, and the log method would claim certainty.
  const Estimate padded = FlaggedRatio(c.Padded());
  return {.value = 1,
          .lower = std::min(1.0, *padded.lower),
          .upper = std::max(1.0, padded.upper.value_or(1)),
          .method = "log_haldane"};
}

double MarginProduct(const Confusion& c) {
  return (c.tp + c.fp).total * (c.fn + c.tn).total * c.positives().total * c.negatives().total;
}

double Correlation(const Confusion& c) {
  return (c.tp.total * c.tn.total - c.fp.total * c.fn.total) / std::sqrt(MarginProduct(c));
}

double CorrelationVariance(const Confusion& c) {
  const double mcc = Correlation(c);
  const double root = std::sqrt(MarginProduct(c));
  const auto term = [&](Count cell, double opposite, Count same_flag, Count same_class) {
    const double margins = 1 / (cell + same_flag).total + 1 / (cell + same_class).total;
    return Square(opposite / root - mcc / 2 * margins) * cell.variance();
  };
  return term(c.tp, c.tn.total, c.fp, c.fn) + term(c.tn, c.tp.total, c.fn, c.fp) +
         term(c.fp, -c.fn.total, c.tp, c.tn) + term(c.fn, -c.fp.total, c.tn, c.tp);
}

}  // namespace

Confusion Confusion::Of(const Cells& cells, const Cells& variances) {
  return {.tp = Weighed(cells.tp, variances.tp, cells.fp, variances.fp),
          .fp = Weighed(cells.fp, variances.fp, cells.tp, variances.tp),
          .fn = Weighed(cells.fn, variances.fn, cells.tn, variances.tn),
          .tn = Weighed(cells.tn, variances.tn, cells.fn, variances.fn)};
}

bool Confusion::has_empty_cell() const {
  return std::min({tp.total, fp.total, fn.total, tn.total}) <= 0;
}

Confusion Confusion::Padded() const {
  const auto pad = [](Count cell) { return Count{cell.total + cell.weight / 2, cell.weight}; };
  return {pad(tp), pad(fp), pad(fn), pad(tn)};
}

Estimate Precision(const Confusion& c) { return Proportion(c.tp, c.fp, kNoFlagged); }
Estimate Recall(const Confusion& c) { return Proportion(c.tp, c.fn, kNoPositives); }
Estimate Specificity(const Confusion& c) { return Proportion(c.tn, c.fp, kNoNegatives); }
Estimate Npv(const Confusion& c) { return Proportion(c.tn, c.fn, kNoUnflagged); }
Estimate Fpr(const Confusion& c) { return Proportion(c.fp, c.tn, kNoNegatives); }
Estimate Accuracy(const Confusion& c) { return Proportion(c.tp + c.tn, c.fp + c.fn, kNoOutcomes); }
Estimate Prevalence(const Confusion& c) {
  return Proportion(c.positives(), c.negatives(), kNoOutcomes);
}

Estimate YoudenJ(const Confusion& c) { return Difference(Recall(c), Fpr(c)); }

Estimate BalancedAccuracy(const Confusion& c) {
  return Transformed(YoudenJ(c), [](double j) { return (1 + j) / 2; });
}

Estimate F1(const Confusion& c) {
  // F1 rises with tp / (tp + fp + fn), which is a proportion.
  return Transformed(Proportion(c.tp, c.fp + c.fn, "no row is positive or flagged"),
                     [](double jaccard) { return 2 * jaccard / (1 + jaccard); });
}

Estimate Mcc(const Confusion& c) {
  if (c.positives().total <= 0) return Estimate::Undefined(kNoPositives);
  if (c.negatives().total <= 0) return Estimate::Undefined(kNoNegatives);
  if ((c.tp + c.fp).total <= 0) return Estimate::Undefined(kNoFlagged);
  if ((c.fn + c.tn).total <= 0) return Estimate::Undefined(kNoUnflagged);
  const double value = std::clamp(Correlation(c), -1.0, 1.0);
  const Confusion inner = c.has_empty_cell() ? c.Padded() : c;
  const double middle = std::clamp(Correlation(inner), -1 + 1e-15, 1 - 1e-15);
  const Estimate z =
      Normal(std::atanh(middle), CorrelationVariance(inner) / Square(1 - Square(middle)), "");
  return {.value = value,
          .lower = std::min(value, std::tanh(*z.lower)),
          .upper = std::max(value, std::tanh(*z.upper)),
          .method = "fisher_z"};
}

Estimate LrPositive(const Confusion& c) { return LikelihoodRatio(c, "no negative is flagged"); }

Estimate LrNegative(const Confusion& c) {
  return LikelihoodRatio({.tp = c.fn, .fp = c.tn, .fn = c.tp, .tn = c.fp},
                         "every negative is flagged");
}

double LogOddsRatioVariance(const Confusion& c) {
  return 1 / c.tp.effective_rows() + 1 / c.fp.effective_rows() + 1 / c.fn.effective_rows() +
         1 / c.tn.effective_rows();
}

Estimate OddsRatio(const Confusion& c) {
  if (c.positives().total <= 0) return Estimate::Undefined(kNoPositives);
  if (c.negatives().total <= 0) return Estimate::Undefined(kNoNegatives);
  if (c.fp.total <= 0) return Estimate::Undefined("no negative is flagged");
  if (c.fn.total <= 0) return Estimate::Undefined("no positive is missed");
  return c.has_empty_cell() ? ZeroRatio(CrossRatio(c.Padded())) : CrossRatio(c);
}

Estimate FlagRate(const Table& table) {
  return Proportion({table.flagged_rows}, {table.all_rows - table.flagged_rows},
                    "there are no rows");
}

}  // namespace hindsight
