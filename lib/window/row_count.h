#pragma once

#include <cstdint>
#include <optional>

#include "lib/join/contribution.h"
#include "lib/sketch/score_scale.h"
#include "lib/window/tally.h"

namespace hindsight {

// One row as a tally counts it: worked out once, then added to its model's and its slices' tallies.
class RowCount {
 public:
  // `sign` is 1 to add the row and -1 to take it away.
  RowCount(const KeptPrediction& row, double score, const Standing& standing,
           const ScoreScale& scale, int sign);

  void AddTo(Tally& tally, bool sliced) const;

 private:
  void AddWeighted(Tally& tally) const;
  Sums Weighed(double weight) const;

  Stratum stratum_;
  int sign_;
  uint8_t group_;
  uint8_t bin_ = 0;
  uint64_t key_;
  double audit_rate_;
  double amount_;
  double probability_ = 0;
  double brier_ = 0;
  double log_loss_ = 0;
  Sums sums_;
  std::optional<DelayKey> arrival_;
  DelayKey delay_;
};

}  // namespace hindsight
