#include "lib/maturity/track_record.h"

#include <algorithm>
#include <cmath>

#include "lib/maturity/lost_labels.h"
#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

std::optional<double> CaughtShare(double caught, double missed) {
  return caught + missed > 0 ? std::optional(caught / (caught + missed)) : std::nullopt;
}

// The age from which a window is complete enough to show the error made on it.
Duration SettlingTime(const Delays& delays) {
  Duration longest{};
  for (const auto& [kind, delay] : delays) {
    if (kind.feed.side != kUnflaggedSide || kind.outcome != Outcome::kPositive) continue;
    longest = std::max(longest, delay.longest().Quantile(0.9));
  }
  return longest;
}

// Conformal: the widening that would have held 95% of the trials up to `until`, and more while
// they are few. Trials within `overlap` of each other share their errors.
double WideningFrom(std::span<const PastEstimate> trials, Time until, Duration overlap) {
  std::vector<double> needs;
  for (const PastEstimate& trial : trials) {
    if (trial.as_of > until) break;
    const double came = trial.missed_now + trial.missed_still_to_come - trial.missed.positives_come;
    needs.push_back(WideningToHold(trial.missed.positives, came));
  }
  if (needs.empty()) return 0;
  std::ranges::sort(needs);
  const double independent =
      1 + ToDays(trials[needs.size() - 1].as_of - trials.front().as_of) / ToDays(overlap);
  return needs[static_cast<size_t>(0.95 * needs.size())] * std::sqrt(1 + 2 / independent);
}

// Oldest first. The grid is fixed in time, so that the record does not jump from day to day.
std::vector<Time> TrialTimes(Time ready, Time latest, TrialPlan plan) {
  std::vector<Time> times;
  for (Time time = Floor(latest, plan.every); time >= ready && std::ssize(times) < plan.most;
       time -= plan.every) {
    times.push_back(time);
  }
  std::ranges::reverse(times);
  return times;
}

std::vector<Span> SpansEnding(Time end, std::span<const Duration> windows) {
  std::vector<Span> spans;
  for (const Duration window : windows) spans.push_back({end - window, end});
  return spans;
}

double PositivesOf(const History& history, Span span, bool flagged) {
  double positives = 0;
  const size_t end = history.CohortFrom(span.to);
  for (const auto& [group, rows] : history.groups) {
    for (const auto& [kind, triangle] : rows.labels) {
      if (group.flagged != flagged || kind.outcome != Outcome::kPositive) continue;
      for (size_t i = history.CohortFrom(span.from); i < end; ++i) positives += triangle[i].total();
    }
  }
  return positives;
}

// The misses of `span` that the monitor's curves say have not come yet.
double MissesOutstanding(const History& history, const Delays& delays, Span span) {
  double outstanding = 0;
  const size_t end = history.CohortFrom(span.to);
  for (const auto& [group, rows] : history.groups) {
    for (const auto& [kind, triangle] : rows.labels) {
      if (group.flagged || kind.outcome != Outcome::kPositive || !delays.contains(kind)) continue;
      const DelayCurve& curve = delays.at(kind).longest();
      for (size_t i = history.CohortFrom(span.from); i < end; ++i) {
        const double share = std::max(curve.OfDay(history.cohorts[i].from), 0.5);
        outstanding += triangle[i].total() * (1 / share - 1);
      }
    }
  }
  return outstanding;
}

void AddError(const Estimate& estimate, double truth, double scale, EstimateAccuracy& sums) {
  sums.error += std::abs(*estimate.value - truth) / scale;
  sums.bias += (*estimate.value - truth) / scale;
  sums.coverage += *estimate.lower <= truth + 1e-9 && truth - 1e-9 <= *estimate.upper;
}

}  // namespace

bool MissesInSight(double due, double to_come, double come) {
  return come >= 30 || due >= 0.1 * (due + to_come);
}

Estimate RecallInTheEnd(const GroupOutlook& caught, const GroupOutlook& missed, double widening) {
  const auto recall = [&](double z_caught, double z_missed) {
    return Proportion({caught.positives_come + CountAt(caught.positives, z_caught)},
                      {missed.positives_come + CountAt(missed.positives, z_missed, widening)},
                      "no positive has a label");
  };
  Estimate estimate = recall(0, 0);
  if (!estimate.value) return estimate;
  const double value = *estimate.value;
  const auto moved = [&](double z_caught, double z_missed) {
    return recall(z_caught, z_missed).value.value_or(value) - value;
  };
  const double down = std::hypot(value - *estimate.lower, moved(-kZ95, 0), moved(0, kZ95));
  const double up = std::hypot(*estimate.upper - value, moved(kZ95, 0), moved(0, -kZ95));
  return {value, std::max(value - down, 0.0), std::min(value + up, 1.0), {}, "nowcast"};
}

Estimate PastEstimate::Misses() const {
  const auto at = [&](double z) {
    return missed.positives_come + CountAt(missed.positives, z, widening);
  };
  return {at(0), at(-kZ95), at(kZ95), {}, "nowcast"};
}

std::optional<double> PastEstimate::NaiveRecall() const {
  return CaughtShare(caught.positives_come, missed.positives_come);
}

std::optional<double> PastEstimate::TrueRecall() const {
  return CaughtShare(caught_now, missed_now);
}

std::vector<TrackRecord> CheckPastEstimates(const History& history, const Delays& delays,
                                            const LabelSettings& settings,
                                            std::span<const Duration> windows, Time now,
                                            TrialPlan plan) {
  std::vector<TrackRecord> records;
  for (const Duration window : windows) records.push_back({.window = window});
  // A feed that has stalled cannot show what came true since.
  Time known_until = now;
  for (const auto& [kind, delay] : delays) {
    if (kind.feed.side == kUnflaggedSide) known_until = std::min(known_until, delay.latest);
  }
  const Duration settling = SettlingTime(delays);
  const std::map<Feed, Arrivals> feeds = history.Feeds();
  const Time ready = std::max(ReadyAt(history, settings.horizon),
                              FindLateStart(history).value_or(kNever) + settings.horizon);
  for (const Time then : TrialTimes(ready, known_until - settling, plan)) {
    Delays past =
        FitDelays(history, FindRhythms(history, feeds, settings.horizon, then), settings, then);
    std::erase_if(past, [](const auto& kind) { return kind.first.outcome != Outcome::kPositive; });
    const std::vector<Span> spans = SpansEnding(then, windows);
    const Nowcast nowcast = MakeNowcast(history, past, spans, then);
    for (size_t i = 0; i < records.size(); ++i) {
      PastEstimate trial = {
          .as_of = then,
          .caught = Total(nowcast.outlooks[i], true),
          .missed = Total(nowcast.outlooks[i], false),
          .widening = WideningFrom(records[i].trials, then - settling, windows[i] + settling),
          .caught_now = PositivesOf(history, spans[i], true),
          .missed_now = PositivesOf(history, spans[i], false),
          .missed_still_to_come = MissesOutstanding(history, delays, spans[i]),
          .mature = then + settings.horizon <= now};
      const GroupOutlook& missed = trial.missed;
      if (missed.positives_due + missed.positives.mean > 0 &&
          MissesInSight(missed.positives_due, missed.positives.mean, missed.positives_come)) {
        records[i].trials.push_back(std::move(trial));
      }
    }
  }
  for (TrackRecord& record : records)
    record.widening = WideningFrom(record.trials, now, record.window + settling);
  return records;
}

Scorecard Score(const TrackRecord& record) {
  Scorecard card;
  for (const PastEstimate& trial : record.trials) {
    if (!trial.mature || !trial.NaiveRecall()) continue;
    ++card.trials;
    const double come = trial.missed.positives_come;
    const double scale = std::max(trial.missed_now, 1.0);
    AddError(trial.Recall(), *trial.TrueRecall(), 1, card.recall);
    AddError(Proportion({trial.caught.positives_come}, {come}, ""), *trial.TrueRecall(), 1,
             card.naive_recall);
    AddError(trial.Misses(), trial.missed_now, scale, card.misses);
    AddError({come, come, come}, trial.missed_now, scale, card.naive_misses);
  }
  for (EstimateAccuracy* sums :
       {&card.recall, &card.naive_recall, &card.misses, &card.naive_misses}) {
    for (double* sum : {&sums->error, &sums->bias, &sums->coverage})
      *sum /= std::max(card.trials, 1);
  }
  return card;
}

}  // namespace hindsight
