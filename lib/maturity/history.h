// One series' rows by cohort, and when their labels came: the cohort-by-age triangles.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "lib/engine/snapshot.h"

namespace hindsight {

// Labels by the hour in which they came.
class Arrivals {
 public:
  struct Hour {
    Time start;
    double total = 0;  // Up to its end.
  };

  void Add(Time hour, double count) { hours_.push_back({hour, count}); }
  // Call once, after the last Add.
  void Accumulate();

  // The hours that start before `time`.
  std::span<const Hour> HoursBefore(Time time) const;
  double Before(Time time) const;
  double total() const { return hours_.empty() ? 0 : hours_.back().total; }

 private:
  std::vector<Hour> hours_;
};

using Triangle = std::vector<Arrivals>;  // Along History::cohorts.

// One label source on one side.
struct Feed {
  uint32_t source = 0;
  uint16_t side = kUnflaggedSide;

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const Feed&, const Feed&) = default;
};

// Labels that share a delay curve.
struct LabelKind {
  Feed feed;
  Outcome outcome = Outcome::kPositive;
  bool audited = false;

  // Whether these are the positives that someone reports among the rows let through.
  bool OfMisses() const {
    return feed.side == kUnflaggedSide && outcome == Outcome::kPositive && !audited;
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const LabelKind&, const LabelKind&) = default;
};

// Rows that are alike until their labels come.
struct RowGroup {
  uint16_t side = kUnflaggedSide;
  bool flagged = false;
  bool held = false;
  bool audited = false;

  static RowGroup Of(Stratum stratum) {
    return {stratum.side, stratum.flagged != 0, stratum.held != 0, stratum.audited != 0};
  }
  bool Gets(const LabelKind& kind) const {
    return kind.feed.side == side && kind.audited == audited;
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const RowGroup&, const RowGroup&) = default;
};

// A ScoreScale key that stands for some rows.
struct KeyWeight {
  uint64_t key = 0;
  double weight = 0;
};

// The vectors run along History::cohorts.
struct GroupHistory {
  bool silence_is_negative = false;
  std::vector<double> rows;
  std::vector<double> silent;  // Rows with no label.
  std::map<LabelKind, Triangle> labels;
  std::vector<std::vector<KeyWeight>> positive_scores;  // Some quantiles of each young cohort's.
  double positives = 0;                                 // Whether or not their labels have a time.
  double positive_amount = 0;
};

// Labels by DelayStep.
using DelayCounts = std::map<uint32_t, double>;

// The delays up to this long are followed more finely than by the day.
inline constexpr Duration kFineDelays = 2 * kDay;

class History {
 public:
  // Cohorts are the UTC days from the one that holds `from` up to `now`, split at `cuts`.
  History(Time from, Time now, std::span<const Time> cuts = {});

  GroupHistory& Group(RowGroup group);
  void AddLabels(RowGroup group, const LabelKind& kind, size_t cohort, Time hour, double count);
  // Call once, after the last label.
  void Accumulate();

  // The first cohort that starts at or after `time`, or one past the last.
  size_t CohortFrom(Time time) const;
  std::vector<const Triangle*> Triangles(const LabelKind& kind) const;
  double LabelsBefore(const LabelKind& kind, Time time) const;
  std::map<Feed, Arrivals> Feeds() const;
  // The end of the day by which half a usual day's rows had come, so that a few stray old rows do
  // not pass for a long history. kForever with no rows.
  Time Established() const;

  std::vector<Span> cohorts;
  std::map<RowGroup, GroupHistory> groups;
  std::map<LabelKind, DelayCounts> fine_delays;  // Of the last weeks, up to kFineDelays.
  std::map<uint32_t, Time> source_latest;
};

}  // namespace hindsight
