// A monitor's delay curves and nowcasts, worked out once for all the parts of a report.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/maturity/track_record.h"
#include "lib/report/views/reading.h"

namespace hindsight {

// The nowcast of one model, slice and class.
struct SeriesNowcast {
  Selection selection;
  Delays delays;
  std::vector<Span> spans;
  std::vector<Outlook> outlooks;  // One for each span.

  const Outlook* Find(Span span) const;
};

class Nowcasts {
 public:
  // A multiclass monitor has one for each class against the rest. `reading` keeps it.
  static absl::StatusOr<Nowcasts*> Of(Reading& reading, size_t class_index = 0);

  // Of the acting predictions, which stand for the monitor.
  const History& history() const { return history_; }
  const Rhythms& rhythms() const { return rhythms_; }
  const Delays& delays() const { return delays_; }

  // Why history cannot show the delay. Empty if it can.
  const std::string& why_not() const { return why_not_; }

  // Where silence is negative, a lost report passes for a good row. These guard against that.
  // Why the misses predicted from `from` on cannot be counted. Empty if they can.
  std::string WhyMissesAreLost(Time from) const;
  // The day from which reports are complete, where they began late. Or kNever.
  Time reported_from() const { return late_start_.value_or(kNever); }
  // The misses predicted since then are due, but a stalled feed holds some back. Or kForever.
  Time held_back_from() const { return held_back_from_; }
  bool AllMissesAreIn(Span mature) const {
    return mature.to <= held_back_from_ && WhyMissesAreLost(mature.from).empty();
  }

  absl::StatusOr<History> HistoryOf(const Selection& selection,
                                    std::span<const Span> spans = {}) const;
  Delays DelaysOf(const Selection& selection, const History& history) const;

  // For these spans and the fresh windows. The answer lasts until a call for something else.
  absl::StatusOr<const SeriesNowcast*> Series(const Selection& selection,
                                              std::span<const Span> spans = {});

  // One for each window of whole days, shortest first.
  const std::vector<TrackRecord>& records();
  std::vector<TrackRecord> Backtest(TrialPlan plan) const;
  // What past errors call for, in the window nearest in length.
  double Widening(Span span);

 private:
  Nowcasts(const Reading& reading, History history);

  void LookForLostMisses();

  const Reading* reading_;
  History history_;
  Rhythms rhythms_;
  Delays delays_;
  RateShapes shapes_;
  std::string why_not_;
  std::string unheard_source_;  // Only while no other has reported a miss.
  std::optional<Time> late_start_;
  Time held_back_from_ = kForever;
  std::optional<SeriesNowcast> last_;
  std::optional<std::vector<TrackRecord>> records_;
};

// The configured sources that have never sent a label.
std::vector<std::string> UnheardSources(const Reading& reading);

std::string SourceName(const Reading& reading, const Feed& feed);

}  // namespace hindsight
