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

// A way that the rate may move, other than staying level: by cohort, as a ratio to the usual.
struct RateGuess {
  std::vector<double> ratios;
  // What it keeps whatever the evidence, which is about cohorts that have labels, while a guess
  // matters for those that have none.
  double least_weight = 0;
  double prior = 1;  // Its odds against the level rate.
};

LaneNowcast NowcastLane(const Lane& lane, std::span<const RateGuess> guesses,
                        std::span<const CohortRange> ranges);

}  // namespace hindsight
