// The outcomes that scores alone imply, if they still mean what they did.
#pragma once

#include <array>
#include <optional>

#include "lib/maturity/weigh.h"
#include "lib/stats/calibration.h"

namespace hindsight {

class ScoreMeaning {
 public:
  // By isotonic regression. FailedPrecondition, with the reason, where the rows cannot tell.
  static absl::StatusOr<ScoreMeaning> Learn(Strata mature, const LabelRules& rules);

  // Forgets the rows' labels, and makes each as much a positive as its score says.
  Weighed Expect(Strata fresh, const LabelRules& rules) const;

  double rows_of_rarer_class() const;

 private:
  double ChanceAt(double score, bool flagged) const;

  Recalibration map_;
  // Of the unflagged rows and of the flagged, where they can tell. One map for both would blur a
  // step at the threshold, and knows nothing of the rules behind a `decision`.
  std::array<std::optional<Recalibration>, 2> maps_by_flag_;
  Cells cells_;  // Of the mature rows.
  Cells variances_;
  bool reported_only_ = false;
  std::vector<std::string> notes_;
};

}  // namespace hindsight
