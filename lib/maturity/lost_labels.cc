#include "lib/maturity/lost_labels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/maturity/delay_curve.h"

namespace hindsight {
namespace {

constexpr double kShortfallShare = 0.6;
constexpr double kShortfallDeviance = 20;  // Beyond 4 standard deviations, as many days are tried.
constexpr Duration kUsualFlow = 28 * kDay;

// Poisson's deviance, or 0 if the labels are not far fewer.
double ShortfallOf(double labels, double expected) {
  if (labels >= kShortfallShare * expected) return 0;
  return 2 * (expected - labels + (labels > 0 ? labels * std::log(labels / expected) : 0));
}

// The labels that would have come since that checkpoint, at the flow of the month before it. 0 with
// no such month.
double UsualSince(size_t start, const Arrivals& feed, std::span<const Time> checkpoints) {
  const Time then = checkpoints[start];
  const auto earlier = std::ranges::lower_bound(checkpoints, then - kUsualFlow, std::greater());
  if (earlier == checkpoints.end()) return 0;
  return (feed.Before(then) - feed.Before(*earlier)) * ToDays(checkpoints[0] - then) /
         ToDays(then - *earlier);
}

// By totals alone, which is cheap: the likeliest start of a fall in the flow. 0 if there is none.
size_t StartOfFall(const Arrivals& feed, std::span<const Time> checkpoints) {
  constexpr Duration kShortest = 3 * kDay;
  constexpr Duration kLongest = 45 * kDay;
  size_t start = 0;
  double most = kShortfallDeviance;
  for (size_t i = 1; i < checkpoints.size() && checkpoints[0] - checkpoints[i] <= kLongest; ++i) {
    const Time then = checkpoints[i];
    if (checkpoints[0] - then < kShortest) continue;
    const double shortfall = ShortfallOf(feed.Before(checkpoints[0]) - feed.Before(then),
                                         UsualSince(i, feed, checkpoints));
    if (shortfall <= most) continue;
    start = i;
    most = shortfall;
  }
  return start;
}

}  // namespace

std::optional<size_t> FindShortfall(const History& history, const LabelKind& kind,
                                    const Arrivals& feed, const Rhythm& rhythm, Duration horizon) {
  constexpr double kLabelsForCurve = 300;
  constexpr double kLeastShareIn = 0.15;  // Younger cohorts promise nothing yet.
  const size_t start = StartOfFall(feed, rhythm.checkpoints);
  if (start == 0) return std::nullopt;
  const Time then = rhythm.checkpoints[start];
  ChainLadder ladder(history, kind, std::span(rhythm.checkpoints).subspan(start), horizon);
  const DelayCurve curve = ladder.Fit(kUsualFlow, kLabelsForCurve);
  const int64_t days = (rhythm.clock() - then) / kDay;
  double promised = 0;
  double came = 0;
  const size_t end = history.CohortFrom(then);
  for (const Triangle* triangle : history.Triangles(kind)) {
    for (size_t i = history.CohortFrom(then - horizon); i < end; ++i) {
      const int64_t age = curve.AgeOf(history.cohorts[i].from);
      if (curve.AtAge(age) < kLeastShareIn) continue;
      const double had = (*triangle)[i].Before(then);
      promised += had * (curve.AtAge(age + days) / curve.AtAge(age) - 1);
      came += (*triangle)[i].Before(rhythm.clock()) - had;
    }
  }
  // Once those rows are a small part of the flow, they no longer speak for it.
  if (4 * promised < UsualSince(start, feed, rhythm.checkpoints)) return std::nullopt;
  const bool lost = ShortfallOf(came, promised) > kShortfallDeviance * ladder.Dispersion(curve);
  return lost ? std::optional(start) : std::nullopt;
}

std::optional<Time> FindLateStart(const History& history) {
  constexpr double kLeastLabels = 20;
  constexpr int kLeastDays = 10;
  std::vector<const Triangle*> misses;
  std::vector<double> rows(history.cohorts.size());
  Time start = kForever;
  for (const auto& [group, of_group] : history.groups) {
    if (group.side != kUnflaggedSide) continue;
    std::ranges::transform(rows, of_group.rows, rows.begin(), std::plus());
    for (const auto& [kind, triangle] : of_group.labels) {
      if (!kind.OfMisses()) continue;
      misses.push_back(&triangle);
      for (const Arrivals& cohort : triangle) {
        if (cohort.total() > 0) start = std::min(start, cohort.HoursBefore(kForever)[0].start);
      }
    }
  }
  if (start == kForever) return std::nullopt;
  const auto labels_of = [&](size_t cohort, Time before) {
    double labels = 0;
    for (const Triangle* triangle : misses) labels += (*triangle)[cohort].Before(before);
    return labels;
  };

  // Had the misses themselves begun then, their first reports would be of a few days' rows.
  const size_t first = history.CohortFrom(start);
  int days_in_first_week = 0;
  for (size_t i = 0; i < first; ++i)
    days_in_first_week += labels_of(i, start + 7 * kDay) > 0 ? 1 : 0;
  if (days_in_first_week < kLeastDays) return std::nullopt;

  // What the rows since have got in half the time that the first ones got nothing. The other half
  // allows for batches.
  const Time established = history.Established();
  const Duration wait = (start - established) / 2;
  const auto rows_from = [&](Time from) {
    return std::reduce(rows.begin() + history.CohortFrom(from),
                       rows.begin() + history.CohortFrom(from + wait));
  };
  if (wait < kDay) return std::nullopt;
  double labels = 0;
  for (size_t i = first; i < history.cohorts.size(); ++i) labels += labels_of(i, start + wait);
  if (labels * rows_from(established) <= kLeastLabels * rows_from(start)) return std::nullopt;
  return Floor(start, kDay);
}

}  // namespace hindsight
