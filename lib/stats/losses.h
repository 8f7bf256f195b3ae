// Proper scoring rules, and the figures that come from ten equal-width bins of the probability.
// Each is absent for raw scores.
#pragma once

#include "lib/stats/estimate.h"
#include "lib/stats/intervals.h"
#include "lib/stats/table.h"

namespace hindsight {

// Of the weighted mean of a quantity over these rows. Not finite for a single row.
double VarianceOfMean(const LossSums& sums, Count rows);
// That mean, with a normal interval.
Estimate MeanOf(const LossSums& sums, Count rows);

Estimate Brier(const Table& table);
Estimate LogLoss(const Table& table);

// Noise only adds to these three on average, so each lower limit also takes off the most it can.
Estimate Ece(const Table& table);
Estimate BrierReliability(const Table& table);
Estimate BrierResolution(const Table& table);

Estimate BrierUncertainty(const Table& table);

}  // namespace hindsight
