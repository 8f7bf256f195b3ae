// Proper scoring rules, and the figures that come from ten equal-width bins of the probability.
// Each is absent for raw scores.
#pragma once

#include "lib/stats/estimate.h"
#include "lib/stats/table.h"

namespace hindsight {

// The weighted mean of a quantity over `weight` worth of rows, with a normal interval.
Estimate MeanOf(const LossSums& sums, double weight, double effective_rows);

Estimate Brier(const Table& table);
Estimate LogLoss(const Table& table);

// Noise only adds to these three on average, so each lower limit also takes off the most it can.
Estimate Ece(const Table& table);
Estimate BrierReliability(const Table& table);
Estimate BrierResolution(const Table& table);

Estimate BrierUncertainty(const Table& table);

}  // namespace hindsight
