#include <array>

#include "lib/report/scrape.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

constexpr Family::Type kCounter = Family::Type::kCounter;

constexpr Family kPredictions{"hindsight_predictions_total", "monitor, model, action",
                              "Distinct predictions, by the action taken on their id.", kCounter};
constexpr Family kEventsRead{"hindsight_events_read_total", "monitor, stream",
                             "Predictions or labels read, duplicates and rejects included.",
                             kCounter};
constexpr Family kEventsDuplicate{"hindsight_events_duplicate_total", "monitor, stream",
                                  "Events that repeated an earlier one.", kCounter};
constexpr Family kEventsRejected{"hindsight_events_rejected_total", "monitor, stream, reason",
                                 "Events that could not be used.", kCounter};
constexpr Family kEventsExpired{"hindsight_events_expired_total", "monitor, stream",
                                "Events that came after their row was dropped.", kCounter};
constexpr Family kEventsLost{
    "hindsight_events_lost_total", "monitor, stream",
    "Most events that Kafka dropped unread; a loss of unknown size adds 1.", kCounter};
constexpr Family kLatestEvent{"hindsight_latest_event_timestamp_seconds", "monitor, stream",
                              "Time of the latest event."};
constexpr Family kLabelsIgnored{"hindsight_labels_ignored_total", "monitor",
                                "Labels whose value means undecided.", kCounter};
constexpr Family kLabelsLate{"hindsight_labels_late", "monitor",
                             "Distinct labels timed past the horizon."};
constexpr Family kLabelsUnmatched{"hindsight_labels_unmatched", "monitor",
                                  "Distinct labels whose id no prediction has had so far."};
constexpr Family kSourceAge{"hindsight_label_source_age_seconds", "monitor, source",
                            "Time since the latest label of a source, matched or not."};
constexpr Family kHistory{"hindsight_history_seconds", "monitor",
                          "Time since the earliest prediction."};
constexpr Family kHorizon{"hindsight_horizon_seconds", "monitor",
                          "How long after a prediction a label still counts."};
constexpr Family kThreshold{"hindsight_threshold", "monitor",
                            "The score from which a row is flagged."};
constexpr Family kAtLeast{"hindsight_objective_at_least", "monitor, metric",
                          "The least that the config wants a metric to be."};
constexpr Family kAtMost{"hindsight_objective_at_most", "monitor, metric",
                         "The most that the config wants a metric to be."};

constexpr std::array kEventFamilies = {
    &kPredictions,   &kEventsRead,      &kEventsDuplicate, &kEventsRejected,
    &kEventsExpired, &kEventsLost,      &kLatestEvent,     &kLabelsIgnored,
    &kLabelsLate,    &kLabelsUnmatched, &kSourceAge,       &kHistory,
    &kHorizon,       &kThreshold,       &kAtLeast,         &kAtMost};

void ExportStream(const MonitorSnapshot& monitor, EventKind kind, Exposition& out) {
  const Ledger& ledger = monitor.ledger();
  const StreamCounts& counts = kind == EventKind::kLabel ? ledger.labels : ledger.predictions;
  const Exposition::Values labels = {monitor.settings().name, StreamName(kind)};
  out.Add(kEventsRead, labels, counts.read);
  out.Add(kEventsDuplicate, labels, counts.duplicate);
  out.Add(kEventsExpired, labels, counts.expired);
  // Zeros too: `increase` misses the first step of a counter that it has not seen.
  for (size_t reason = 0; reason < kRejectReasonNames.size(); ++reason) {
    const auto found = counts.rejected.find(static_cast<RejectReason>(reason));
    out.Add(kEventsRejected, {labels[0], labels[1], kRejectReasonNames[reason]},
            found == counts.rejected.end() ? 0 : found->second);
  }
  int64_t lost = 0;
  for (const Loss& loss : ledger.losses) {
    if (loss.kind == kind) lost += std::max<int64_t>(1, loss.events);
  }
  out.Add(kEventsLost, labels, lost);
  if (counts.latest != kNever && !IsUntimed(monitor)) {
    out.Add(kLatestEvent, labels, ToSeconds(counts.latest.time_since_epoch()));
  }
}

void ExportLedger(const MonitorSnapshot& monitor, Exposition& out) {
  const std::string& name = monitor.settings().name;
  const Ledger& ledger = monitor.ledger();
  ExportStream(monitor, EventKind::kPrediction, out);
  ExportStream(monitor, EventKind::kLabel, out);
  out.Add(kLabelsIgnored, {name}, ledger.labels.ignored);
  out.Add(kLabelsLate, {name}, ledger.labels.late);
  out.Add(kLabelsUnmatched, {name}, ledger.labels.unmatched);
  for (const auto& [model, by_action] : ledger.predictions_by_action) {
    for (const auto& [action, count] : by_action)
      out.Add(kPredictions, {name, model, action}, count);
  }
  if (monitor.as_of() == kNever || IsUntimed(monitor)) return;
  for (const SourceLedger& source : ledger.sources) {
    out.Add(kSourceAge, {name, source.name}, AgeInSeconds(source.latest, monitor.as_of()));
  }
  out.Add(kHistory, {name}, AgeInSeconds(ledger.predictions.earliest, monitor.as_of()));
}

void ExportSettings(const MonitorSettings& settings, Exposition& out) {
  out.Add(kHorizon, {settings.name}, ToSeconds(settings.labels.horizon));
  out.Add(kThreshold, {settings.name}, ThresholdInForce(settings));
  for (const auto& [metric, objective] : settings.objectives) {
    out.Add(kAtLeast, {settings.name, metric}, objective.at_least);
    out.Add(kAtMost, {settings.name, metric}, objective.at_most);
  }
}

}  // namespace

Exposition ScrapeCounts(const Snapshot& snapshot) {
  Exposition out;
  for (const auto& monitor : snapshot.monitors) {
    ExportLedger(*monitor, out);
    ExportSettings(monitor->settings(), out);
  }
  out.Settle();
  return out;
}

Families EventFamilies() { return kEventFamilies; }

}  // namespace hindsight
