// One rate across groups of rows that do not overlap, such as the values of a slice.
#pragma once

#include <span>
#include <vector>

#include "lib/stats/intervals.h"

namespace hindsight {

struct GroupRate {
  Count hits;
  Count misses;

  double rows() const { return hits.total + misses.total; }
};

GroupRate operator+(const GroupRate& a, const GroupRate& b);

// The chance of a rate this far under the rest's were they the same: Fisher's exact test, on
// effective rows.
double LowerThanRestP(const GroupRate& group, const GroupRate& rest);

// Holm's adjustment: the chance that any of the tests gives a false alarm this strong.
std::vector<double> HolmAdjusted(std::span<const double> p_values);

// The highest rate minus the lowest, over the groups that have rows. Its interval allows for these
// being the extremes of many.
struct Gap {
  Estimate difference;
  size_t highest = 0;
  size_t lowest = 0;
};
Gap WidestGap(std::span<const GroupRate> groups);

// Kitagawa (1955): the change in the overall rate is `mix` plus `within`. A group seen in only one
// period has no change of its own, and counts toward `mix`.
struct ChangeParts {
  struct Part {
    double mix = 0;
    double within = 0;
  };
  Estimate mix;
  Estimate within;
  std::vector<Part> by_group;
};
// The two lists name the same groups, and each has rows.
ChangeParts SplitChange(std::span<const GroupRate> before, std::span<const GroupRate> after);

}  // namespace hindsight
