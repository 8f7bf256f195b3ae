// What the nowcast would have said on past days, beside what came true.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/maturity/nowcast.h"
#include "lib/stats/estimate.h"

namespace hindsight {

// Whether enough of the missed positives are in for an estimate to be more than history.
bool MissesInSight(double due, double to_come, double come);

// Recall among the positives that get a label, with the interval that a report would give it.
Estimate RecallInTheEnd(const GroupOutlook& caught, const GroupOutlook& missed, double widening);

// One window, as it looked at one past midnight.
struct PastEstimate {
  Time as_of;
  GroupOutlook caught;
  GroupOutlook missed;
  double widening = 0;  // What earlier trials called for by then.

  double caught_now = 0;
  double missed_now = 0;
  double missed_still_to_come = 0;
  bool mature = false;

  Estimate Recall() const { return RecallInTheEnd(caught, missed, widening); }
  Estimate Misses() const;
  std::optional<double> NaiveRecall() const;
  std::optional<double> TrueRecall() const;
};

struct TrackRecord {
  Duration window{};
  std::vector<PastEstimate> trials;  // Oldest first; only those where the misses were in sight.
  double widening = 0;               // At which the intervals would have held 95% of the outcomes.
};

struct TrialPlan {
  Duration every = 3 * kDay;
  int most = 60;
};

// A record for each window. `delays` are the monitor's at `now`.
std::vector<TrackRecord> CheckPastEstimates(const History& history, const Delays& delays,
                                            const LabelSettings& settings,
                                            std::span<const Duration> windows, Time now,
                                            TrialPlan plan = {});

struct EstimateAccuracy {
  double error = 0;  // Mean absolute; for counts, relative to the true one.
  double bias = 0;
  double coverage = 0;
};

// Over the mature trials.
struct Scorecard {
  int trials = 0;
  EstimateAccuracy recall;
  EstimateAccuracy naive_recall;
  EstimateAccuracy misses;
  EstimateAccuracy naive_misses;
};

Scorecard Score(const TrackRecord& record);

}  // namespace hindsight
