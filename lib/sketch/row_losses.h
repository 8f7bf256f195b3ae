// What one probability adds to the sums behind the Brier score, log loss and calibration.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace hindsight {

struct RowLosses {
  double brier = 0;
  double log_loss = 0;
};

inline RowLosses LossesOf(double probability, bool positive) {
  constexpr double kLeast = std::numeric_limits<double>::epsilon();  // As scikit-learn clips.
  const double miss = positive ? 1 - probability : probability;
  const double hit = positive ? probability : 1 - probability;
  return {miss * miss, -std::log(std::clamp(hit, kLeast, 1 - kLeast))};
}

inline constexpr int kCalibrationBins = 10;

// The bins are of equal width, and 1.0 falls in the last.
inline int CalibrationBinOf(double probability) {
  return std::min(static_cast<int>(probability * kCalibrationBins), kCalibrationBins - 1);
}

}  // namespace hindsight
