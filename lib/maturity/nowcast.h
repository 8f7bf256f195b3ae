// The labels that are still to come. docs/estimation.md gives the method.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "lib/maturity/change_points.h"
#include "lib/maturity/delays.h"
#include "lib/maturity/guesses.h"

namespace hindsight {

// What one group of rows, within one span, has yet to get.
struct GroupOutlook {
  Moments positives;
  Moments negatives;          // None where silence is negative anyway.
  double positives_come = 0;  // Those whose label has a time.
  double positives_due = 0;   // How many should have come.
  bool all_get_labels = false;

  // Recent positives, weighed to stand for those to come, by rising key; and how many plain ones
  // they are worth.
  std::vector<KeyWeight> scores;
  double scores_worth = 0;
  double mean_amount = 0;  // Of the group's positives, over its history.

  void AddCounts(const GroupOutlook& other);
};

using Outlook = std::map<RowGroup, GroupOutlook>;

struct Nowcast {
  std::vector<Outlook> outlooks;  // One for each span.
  RateShapes shapes;
};

// Spans start and end where cohorts do. Only what was known before `now` is used.
//
// Young cohorts have next to no labels, and take their rate from older ones. Each guess at how it
// moves is tried with each curve, and the results are pooled. A slice is given the `whole`
// monitor's rates to guess from.
Nowcast MakeNowcast(const History& history, const Delays& delays, std::span<const Span> spans,
                    Time now, const RateShapes* whole = nullptr);

// The sum over the groups that a model flagged, or did not.
GroupOutlook Total(const Outlook& outlook, bool flagged);

// The count that is `z` standard deviations out, on the log scale. `widening` is a further standard
// deviation on that scale.
double CountAt(Moments count, double z, double widening = 0);

// The least widening at which the 95% interval holds `actual`.
double WideningToHold(Moments count, double actual);

}  // namespace hindsight
