// Pools several 2 x 2 tables as a diagnostic meta-analysis does.
#pragma once

#include <span>
#include <vector>

#include "lib/base/status.h"
#include "lib/stats/distributions.h"
#include "lib/stats/rates.h"

namespace hindsight {

// Which tables get half a row more in each cell when some cell is empty.
enum class ZeroCells { kPadAll, kPadAffected };

// Leaves out the tables that lack a class, and pads the rest.
std::vector<Confusion> Poolable(std::span<const Confusion> tables, ZeroCells rule);

// DerSimonian and Laird (1986), on the log scale.
struct PooledOddsRatio {
  Estimate log_odds_ratio;
  Estimate tau_squared;  // With the Q-profile interval (Viechtbauer 2007).
  Estimate i_squared;    // A share, not a percentage.
  ChiSquaredTest cochran_q;
};

// The parameters of Rutter and Gatsonis (2001), by the equivalence of Harbord and others (2007).
struct Hsroc {
  double lambda = 0;
  double theta = 0;
  double beta = 0;
  double theta_variance = 0;
  double alpha_variance = 0;

  // The summary ROC curve.
  double SensitivityAt(double fpr) const;
};

// Reitsma and others (2005): the two logits are jointly normal across tables. Fitted by REML.
struct BivariateFit {
  Estimate logit_sensitivity;
  Estimate logit_specificity;
  double sensitivity_variance = 0;  // Between tables, of the logits.
  double specificity_variance = 0;
  double covariance = 0;

  // Without spread in both logits there is neither a correlation nor a curve.
  bool spreads() const;
  double correlation() const;
  Hsroc hsroc() const;
};

// Both take the result of `Poolable`, and say why they cannot with FailedPrecondition.
absl::StatusOr<PooledOddsRatio> PoolOddsRatios(std::span<const Confusion> tables);
absl::StatusOr<BivariateFit> FitBivariate(std::span<const Confusion> tables);

}  // namespace hindsight
