// Logistic regression of the outcome on one function of the score.
#pragma once

#include "lib/stats/estimate.h"
#include "lib/stats/table.h"

namespace hindsight {

// The logit of a probability held to [1e-15, 1 - 1e-15], so that 0 and 1 have one.
double ClippedLogit(double probability);

// logit P(positive) = intercept + slope * x. Both are absent where no finite fit exists.
struct LogisticFit {
  Estimate intercept;
  Estimate slope;
};

enum class FreeTerms {
  kBoth,
  kIntercept,  // The slope is 1.
  kSlope,      // The intercept is 0.
};

// By maximum likelihood, with Wald intervals. x is the logit of a probability, or the raw score.
LogisticFit FitLogistic(const Table& table, FreeTerms free = FreeTerms::kBoth);

}  // namespace hindsight
