// The nowcast of one kind of label for one group of rows.
#pragma once

#include <span>
#include <vector>

#include "lib/maturity/change_points.h"
#include "lib/maturity/delays.h"

namespace hindsight {

struct Lane {
  const History& history;
  const GroupHistory& group;
  const LabelKind& kind;
  const KindDelay& delay;
  Time now;
};

struct CohortRange {
  size_t first = 0;
  size_t end = 0;
};

struct LaneOutlook {
  Moments to_come;
  double come = 0;
  double due = 0;
};

struct LaneNowcast {
  std::vector<LaneOutlook> outlooks;  // One for each range.
  // By cohort. Those whose labels are long complete have 0.
  std::vector<double> rates;
  std::vector<double> to_come;
};

// `ratios`, if any, give by cohort a second guess at how the rate moves.
LaneNowcast NowcastLane(const Lane& lane, std::span<const double> ratios,
                        std::span<const CohortRange> ranges);

}  // namespace hindsight
