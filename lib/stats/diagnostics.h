// A classifier read as a diagnostic test: what a result means at a given prevalence.
#pragma once

#include <array>
#include <string_view>

#include "lib/stats/rates.h"

namespace hindsight {

struct TestAccuracy {
  double sensitivity = 0;
  double specificity = 0;

  // The shares of a population that fall in each cell.
  Cells At(double prevalence) const;
};

// For tests whose errors are independent within each class.
TestAccuracy InSeries(TestAccuracy a, TestAccuracy b);    // Both must flag.
TestAccuracy InParallel(TestAccuracy a, TestAccuracy b);  // Either may flag.

// Bayes' rule: the probability after a result with this likelihood ratio.
double PostTest(double pre_test, double likelihood_ratio);

// The rows of a table of predictive values.
inline constexpr std::array kUsualPrevalences = {0.0001, 0.001, 0.005, 0.01, 0.02, 0.05,
                                                 0.1,    0.2,   0.3,   0.5,  0.7,  0.9};

// Predictive values had the prevalence been this (strictly between 0 and 1), with the logit
// intervals of Mercaldo, Lau and Zhou (2007).
Estimate PrecisionAt(const Confusion& cells, double prevalence);
Estimate NpvAt(const Confusion& cells, double prevalence);

// The conventional words for a ratio's size.
std::string_view ReadLikelihoodRatio(double ratio);
std::string_view ReadOddsRatio(double ratio);

// Hanley and McNeil (1982), for an AUC whose scores are not at hand.
double HanleyMcNeilVariance(double auc, double positives, double negatives);

}  // namespace hindsight
