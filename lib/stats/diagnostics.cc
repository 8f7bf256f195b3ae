#include "lib/stats/diagnostics.h"

namespace hindsight {

Cells TestAccuracy::At(double prevalence) const {
  return {.tp = prevalence * sensitivity,
          .fp = (1 - prevalence) * (1 - specificity),
          .fn = prevalence * (1 - sensitivity),
          .tn = (1 - prevalence) * specificity};
}

TestAccuracy InSeries(TestAccuracy a, TestAccuracy b) {
  return {a.sensitivity * b.sensitivity, 1 - (1 - a.specificity) * (1 - b.specificity)};
}

TestAccuracy InParallel(TestAccuracy a, TestAccuracy b) {
  return {1 - (1 - a.sensitivity) * (1 - b.sensitivity), a.specificity * b.specificity};
}

double PostTest(double pre_test, double likelihood_ratio) {
  if (std::isinf(likelihood_ratio)) return 1;
  const double weight = pre_test * likelihood_ratio;
  return weight / (weight + 1 - pre_test);
}

Estimate PrecisionAt(const Confusion& cells, double prevalence) {
  if (cells.positives().total <= 0) return Estimate::Undefined(kNoPositives);
  if (cells.negatives().total <= 0) return Estimate::Undefined(kNoNegatives);
  if ((cells.tp + cells.fp).total <= 0) return Estimate::Undefined(kNoFlagged);
  const bool certain = cells.fp.total <= 0;
  Estimate estimate = Transformed(LrPositive(certain ? cells.Padded() : cells),
                                  [&](double ratio) { return PostTest(prevalence, ratio); });
  if (certain) estimate.value = estimate.upper = 1;
  estimate.method = "mercaldo";
  return estimate;
}

Estimate NpvAt(const Confusion& cells, double prevalence) {
  if (cells.positives().total <= 0) return Estimate::Undefined(kNoPositives);
  if (cells.negatives().total <= 0) return Estimate::Undefined(kNoNegatives);
  if ((cells.fn + cells.tn).total <= 0) return Estimate::Undefined(kNoUnflagged);
  return PrecisionAt({.tp = cells.tn, .fp = cells.fn, .fn = cells.fp, .tn = cells.tp},
                     1 - prevalence);
}

std::string_view ReadLikelihoodRatio(double ratio) {
  if (ratio >= 10) return "strong evidence for a positive";
  if (ratio >= 5) return "moderate evidence for a positive";
  if (ratio >= 2) return "weak evidence for a positive";
  if (ratio > 0.5) return "hardly any evidence";
  if (ratio > 0.2) return "weak evidence against a positive";
  if (ratio > 0.1) return "moderate evidence against a positive";
  return "strong evidence against a positive";
}

// The steps are those of the two likelihood ratios, whose quotient it is.
std::string_view ReadOddsRatio(double ratio) {
  if (ratio >= 100) return "strong discrimination";
  if (ratio >= 25) return "moderate discrimination";
  if (ratio >= 4) return "weak discrimination";
  if (ratio >= 1) return "hardly any discrimination";
  return "worse than chance";
}

double HanleyMcNeilVariance(double auc, double positives, double negatives) {
  const double two_positives = auc / (2 - auc);
  const double two_negatives = 2 * Square(auc) / (1 + auc);
  return (auc * (1 - auc) + (positives - 1) * (two_positives - Square(auc)) +
          (negatives - 1) * (two_negatives - Square(auc))) /
         (positives * negatives);
}

}  // namespace hindsight
