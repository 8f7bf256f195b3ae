// Checks one monitor's files on their way into a state, and sums them up.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "daemon/files/read_event_files.h"
#include "daemon/files/replay.h"

namespace hindsight {

class MonitorImport {
 public:
  static absl::StatusOr<MonitorImport> Begin(const MonitorSnapshot& monitor);

  // Refuses days whose rows are counted but have expired, as it could not tell repeats there. After
  // a failure, what `consume` was given must be dropped.
  absl::Status Read(const ReplayPlan& plan, const MonitorSettings& monitor,
                    const BatchConsumer& consume);

  // The times for which the files had every source's labels.
  Span labelled() const;
  Time latest_prediction() const { return latest_prediction_; }
  Time latest_label(size_t source) const { return latest_by_source_[source]; }

  std::string Summary(const Ledger& after) const;
  std::string SummaryOfFiles() const;  // For when the state is not at hand.

 private:
  // Whether predictions of this time are in the tallies although their rows are gone.
  bool IsClosed(Time time) const;
  absl::Status Check(const EventBatch& batch);
  absl::Status Refusal(std::string_view event, Time time) const;

  std::string name_;
  Ledger before_;
  Time all_closed_before_ = kNever;
  std::set<Time> closed_days_;

  Time earliest_prediction_ = kForever;
  Time latest_prediction_ = kNever;
  Time earliest_label_ = kForever;
  std::vector<Time> latest_by_source_;
  size_t predictions_ = 0;
  size_t labels_ = 0;
  size_t rejects_ = 0;
  std::string first_reject_;  // As a line of a summary.
};

}  // namespace hindsight
