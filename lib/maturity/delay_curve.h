// The share of a cohort's labels that has come, by its age.
#pragma once

#include <span>
#include <vector>

#include "lib/config/settings.h"
#include "lib/maturity/history.h"

namespace hindsight {

class DelayCurve {
 public:
  // `shares` are those, at `clock`, of the day that holds it and of each day before, up to the
  // horizon. They rest on the `labels` that came `since`.
  DelayCurve(Time since, Time clock, std::vector<double> shares, double labels)
      : since_(since), clock_(clock), shares_(std::move(shares)), labels_(labels) {}
  // A lognormal curve, cut off at the horizon.
  static DelayCurve Stated(const StatedDelay& delay, Duration horizon, Time clock);

  // Follows delays of minutes and hours by `counts`.
  void Refine(const DelayCounts& counts);

  // As if the days younger than `age` had `factor` times the delays.
  DelayCurve Stretched(size_t age, double factor, double labels) const;

  Time since() const { return since_; }
  Time clock() const { return clock_; }
  double labels() const { return labels_; }

  // The share that had come, at the clock, of the labels of the day `age` days before it.
  double AtAge(int64_t age) const;
  // Likewise, were its delays `factor` times as long.
  double AtAge(int64_t age, double factor) const;
  int64_t AgeOf(Time day) const;
  // AtAge for the whole day that holds `time`, as it stood `days_back` days before the clock.
  double OfDay(Time time, int64_t days_back = 0) const;
  // Likewise for a cohort within one day. `latest` is the clock to the millisecond.
  double OfCohort(Span cohort, Time latest) const;

  // The share of labels that take no longer than `delay`, and the inverse.
  double Within(Duration delay) const;
  Duration Quantile(double share) const;
  // The mean of Within over rows spread evenly through `cohort`.
  double DueBy(Span cohort, Time time) const;

 private:
  double Interpolated(Duration delay) const;

  Time since_;
  Time clock_;
  std::vector<double> shares_;
  double labels_;
  std::vector<std::pair<Duration, double>> fine_;  // Delays, and the share that is shorter.
};

// Chain ladder (Mack 1993) between checkpoints: a cohort is taken to grow from one age to the next
// as older cohorts did between the same ages. The steps need not be even, so it serves batches on
// any calendar.
class ChainLadder {
 public:
  // The arguments outlive the ladder. There is at least one checkpoint.
  ChainLadder(const History& history, const LabelKind& kind, std::span<const Time> checkpoints,
              Duration horizon);

  // From the labels that came in the last `span`, or as much longer as holds `least_labels`.
  // Days that are younger than `least_age` at the clock are left out.
  DelayCurve Fit(Duration span, double least_labels, size_t least_age = 0);

  // How many times more cohorts stray from `curve` than independent labels would; at least 1.
  double Dispersion(const DelayCurve& curve);

  std::span<const Time> checkpoints() const { return checkpoints_; }
  size_t ages() const { return ages_; }
  // The labels of each day by its age at that checkpoint, as they stood then.
  const std::vector<double>& Diagonal(size_t checkpoint);

 private:
  std::vector<double> Shares(size_t last, size_t least_age) const;
  size_t DaysAfter(size_t checkpoint) const;

  const History& history_;
  std::vector<const Triangle*> triangles_;
  std::span<const Time> checkpoints_;
  size_t ages_;
  std::vector<std::vector<double>> diagonals_;
};

}  // namespace hindsight
