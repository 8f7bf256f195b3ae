#include "lib/maturity/delays.h"

#include <algorithm>
#include <set>

#include "lib/maturity/lost_labels.h"
#include "lib/maturity/pace.h"

namespace hindsight {
namespace {

struct Stretch {
  Duration span;
  double least_labels;
};
constexpr Stretch kStretches[] = {{14 * kDay, 150}, {28 * kDay, 300}, {60 * kDay, 600}};
constexpr double kLeastLabelsForOwnCurve = 400;

std::set<LabelKind> KindsIn(const History& history) {
  std::set<LabelKind> kinds;
  for (const auto& [group, rows] : history.groups) {
    for (const auto& [kind, triangle] : rows.labels) kinds.insert(kind);
  }
  return kinds;
}

bool IsQuick(const DelayCurve& curve) { return curve.AtAge(2) > 0.9; }

double RateOf(const History& history, const LabelKind& kind, const KindDelay& delay) {
  double due = 0;
  const size_t end = history.CohortFrom(delay.latest);
  for (const auto& [group, rows] : history.groups) {
    if (!group.Gets(kind)) continue;
    for (size_t i = 0; i < end; ++i) {
      due += rows.rows[i] * delay.longest().OfDay(history.cohorts[i].from);
    }
  }
  return (history.LabelsBefore(kind, delay.longest().clock()) + 0.5) / (due + 1);
}

void AllowForPaceChange(ChainLadder& ladder, KindDelay& delay) {
  // A real change is seldom a plain stretch, so the other curves keep a say.
  constexpr double kMostWeight = 0.85;
  std::optional<PaceChange> change = FindPaceChange(ladder, delay.dispersion);
  if (!change || change->chance < 0.1) return;
  const double weight = kMostWeight * change->chance;
  for (double& other : delay.weights) other *= 1 - weight;
  delay.weights.insert(delay.weights.begin(), weight);
  delay.curves.insert(delay.curves.begin(), std::move(change->curve));
}

KindDelay FitKind(const History& history, const LabelKind& kind, const Rhythm& rhythm,
                  Duration horizon, Time now) {
  KindDelay delay = {.latest = std::min(rhythm.clock(), now)};
  const auto source = history.source_latest.find(kind.feed.source);
  if (source != history.source_latest.end()) {
    delay.latest = std::min(delay.latest, source->second + Duration(1));
  }
  ChainLadder ladder(history, kind, rhythm.checkpoints, horizon);
  delay.dispersion = ladder.Dispersion(ladder.Fit(kStretches[1].span, kStretches[1].least_labels));
  for (const Stretch& stretch : kStretches) {
    DelayCurve curve = ladder.Fit(stretch.span, stretch.least_labels * delay.dispersion);
    if (!delay.curves.empty() && curve.labels() == delay.longest().labels()) continue;
    const auto fine = history.fine_delays.find(kind);
    if (fine != history.fine_delays.end()) curve.Refine(fine->second);
    delay.curves.push_back(std::move(curve));
    if (IsQuick(delay.longest())) break;
  }
  delay.weights.assign(delay.curves.size(), 1.0 / delay.curves.size());
  if (!IsQuick(delay.longest())) AllowForPaceChange(ladder, delay);
  delay.rate = RateOf(history, kind, delay);
  return delay;
}

// Whether its feed has been silent for longer than any row is kept, while another brings such
// labels in earnest. A trickle from reviewers does not replace a dead chargeback feed.
bool IsRetired(const History& history, const LabelKind& kind, const Rhythms& rhythms,
               const LabelSettings& settings) {
  const Duration kept = settings.horizon + settings.grace;
  const Time end = rhythms.at(kind.feed).latest;
  const auto labels_from = [&](const Feed& feed, Time from) {
    const LabelKind alike = {feed, kind.outcome, kind.audited};
    return history.LabelsBefore(alike, from + kept) - history.LabelsBefore(alike, from);
  };
  return std::ranges::any_of(rhythms, [&](const auto& other) {
    const auto& [feed, rhythm] = other;
    return feed.side == kind.feed.side && rhythm.latest > end + kept &&
           4 * labels_from(feed, rhythm.latest - kept) >= labels_from(kind.feed, end - kept);
  });
}

void UseStatedCurve(const History& history, const LabelSettings& settings, Time now,
                    Delays& delays) {
  if (std::ranges::none_of(delays, &LabelKind::OfMisses, &Delays::value_type::first)) {
    delays[LabelKind{}].latest = now;
  }
  for (auto& [kind, delay] : delays) {
    if (!kind.OfMisses()) continue;
    delay.origin = KindDelay::Origin::kStated;
    delay.curves = {DelayCurve::Stated(*settings.delay, settings.horizon, delay.latest)};
    delay.weights = {1};
    delay.dispersion = 1;
    delay.rate = RateOf(history, kind, delay);
  }
}

// The labels of a kind that should have come between its clock and `now`.
double LabelsOverdue(const History& history, const LabelKind& kind, const KindDelay& delay,
                     Time now) {
  const DelayCurve& curve = delay.longest();
  const size_t first = history.CohortFrom(delay.latest - curve.Quantile(0.99) - kDay);
  double rows_overdue = 0;
  for (size_t i = first; i < history.cohorts.size(); ++i) {
    const Span cohort = history.cohorts[i];
    const double share = curve.DueBy(cohort, now) - curve.DueBy(cohort, delay.latest);
    for (const auto& [group, rows] : history.groups) {
      if (group.Gets(kind)) rows_overdue += rows.rows[i] * share;
    }
  }
  return rows_overdue * delay.rate;
}

}  // namespace

Rhythms FindRhythms(const History& history, const std::map<Feed, Arrivals>& feeds, Duration horizon,
                    Time now) {
  Rhythms rhythms;
  for (const auto& [feed, arrivals] : feeds) {
    Rhythm rhythm = FindRhythm(arrivals, now);
    if (rhythm.checkpoints.empty()) continue;
    if (const LabelKind kind = {.feed = feed}; kind.OfMisses()) {
      const size_t start = FindShortfall(history, kind, arrivals, rhythm, horizon).value_or(0);
      rhythm.checkpoints.erase(rhythm.checkpoints.begin(), rhythm.checkpoints.begin() + start);
      rhythm.falls_short = start > 0;
    }
    rhythms[feed] = std::move(rhythm);
  }
  return rhythms;
}

Time ReadyAt(const History& history, Duration horizon) {
  const Time established = history.Established();
  return established == kForever ? kForever : established + horizon;
}

Delays FitDelays(const History& history, const Rhythms& rhythms, const LabelSettings& settings,
                 Time now) {
  Delays delays;
  for (const LabelKind& kind : KindsIn(history)) {
    if (!rhythms.contains(kind.feed) || IsRetired(history, kind, rhythms, settings)) continue;
    if (history.LabelsBefore(kind, now) <= 0) continue;
    delays[kind] = FitKind(history, kind, rhythms.at(kind.feed), settings.horizon, now);
  }
  if (settings.delay && now < ReadyAt(history, settings.horizon)) {
    UseStatedCurve(history, settings, now, delays);
  }
  return delays;
}

Delays FitOrBorrowDelays(const History& history, bool slice, const Delays& monitor,
                         const Rhythms& rhythms, Duration horizon, Time now) {
  Delays delays = monitor;
  const bool ready = now >= ReadyAt(history, horizon);
  for (auto& [kind, delay] : delays) {
    if (delay.origin == KindDelay::Origin::kStated) continue;
    delay.origin = KindDelay::Origin::kBorrowed;
    if (!ready || (slice && IsQuick(delay.longest()))) continue;
    // A series with all the monitor's labels has no one to borrow from.
    const double labels = history.LabelsBefore(kind, now);
    if (labels < std::min(kLeastLabelsForOwnCurve, delay.longest().labels())) continue;
    const Rhythm rhythm = slice ? rhythms.at(kind.feed).ByWholeDays(now) : rhythms.at(kind.feed);
    if (rhythm.checkpoints.size() < 2) continue;
    delay = FitKind(history, kind, rhythm, horizon, now);
  }
  return delays;
}

DelayCurve CurveOfArrivals(const History& history, const LabelKind& kind, const KindDelay& delay,
                           Duration horizon) {
  if (delay.origin == KindDelay::Origin::kStated || IsQuick(delay.longest()))
    return delay.longest();
  // Daily steps through whole cycles see each age at every point of the cycle.
  std::vector<Time> days;
  for (Time day = delay.longest().clock(); day >= delay.longest().since(); day -= kDay) {
    days.push_back(day);
  }
  DelayCurve curve = ChainLadder(history, kind, days, horizon).Fit(Duration::max(), 0);
  if (const auto fine = history.fine_delays.find(kind); fine != history.fine_delays.end()) {
    curve.Refine(fine->second);
  }
  return curve;
}

bool HasStalled(const History& history, const Feed& feed, const Rhythm& rhythm,
                const Delays& delays, Time now) {
  // Chance alone holds back this many less than once in a thousand times.
  constexpr double kLeastOverdue = 8;
  if (!rhythm.Overdue(now)) return false;
  double overdue = 0;
  for (const auto& [kind, delay] : delays) {
    if (kind.feed == feed) overdue += LabelsOverdue(history, kind, delay, now);
  }
  return overdue >= kLeastOverdue;
}

}  // namespace hindsight
