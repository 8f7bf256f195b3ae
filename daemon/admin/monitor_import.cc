#include "daemon/admin/monitor_import.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/files/plan_event_files.h"

namespace hindsight {

absl::StatusOr<MonitorImport> MonitorImport::Begin(const MonitorSnapshot& monitor) {
  MonitorImport import;
  import.name_ = monitor.settings().name;
  import.before_ = monitor.ledger();
  import.latest_by_source_.resize(monitor.settings().labels.sources.size(), kNever);
  const auto note = [&](Span pane, const Tally& /*tally*/) {
    if (pane.from == kNever) import.all_closed_before_ = pane.to;
    import.closed_days_.insert(Floor(pane.from, kDay));
  };
  for (const ModelSeen& model : monitor.models()) {
    RETURN_IF_ERROR(monitor.Visit({model.name}, {kNever, monitor.ledger().expired_before}, note));
  }
  return import;
}

bool MonitorImport::IsClosed(Time time) const {
  if (time < before_.predictions.earliest || time >= before_.expired_before) return false;
  return time < all_closed_before_ || closed_days_.contains(Floor(time, kDay));
}

absl::Status MonitorImport::Read(const ReplayPlan& plan, const MonitorSettings& monitor,
                                 const BatchConsumer& consume) {
  if (!plan.predictions.empty() && monitor.predictions.time.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("monitor {}: map `predictions.fields.time`, as a file has no record's "
                    "timestamp to stand in",
                    monitor.name));
  }
  ASSIGN_OR_RETURN(const auto files, PlanEventFiles(monitor, plan.predictions, plan.labels));
  RETURN_IF_ERROR(ReadEventFiles(monitor, files, [&](const EventBatch& batch) {
    RETURN_IF_ERROR(Check(batch));
    return consume(batch);
  }));
  // An old label is welcome only where it may belong to a prediction that came with it.
  const bool orphaned = earliest_prediction_ >= before_.expired_before;
  return orphaned && IsClosed(earliest_label_) ? Refusal("a label", earliest_label_)
                                               : absl::OkStatus();
}

absl::Status MonitorImport::Check(const EventBatch& batch) {
  for (const Prediction& prediction : batch.predictions) {
    if (IsClosed(prediction.time)) return Refusal("a prediction", prediction.time);
    earliest_prediction_ = std::min(earliest_prediction_, prediction.time);
    latest_prediction_ = std::max(latest_prediction_, prediction.time);
  }
  for (const Label& label : batch.labels) {
    if (label.time == kNever) continue;
    earliest_label_ = std::min(earliest_label_, label.time);
    latest_by_source_[label.source] = std::max(latest_by_source_[label.source], label.time);
  }
  if (first_reject_.empty() && !batch.rejects.empty()) {
    first_reject_ = fmt::format("  first reject: {}\n", DescribeReject(batch.rejects.front()));
  }
  predictions_ += batch.predictions.size();
  labels_ += batch.labels.size();
  rejects_ += batch.rejects.size();
  return absl::OkStatus();
}

Span MonitorImport::labelled() const {
  return {std::min(earliest_prediction_, earliest_label_), std::ranges::min(latest_by_source_)};
}

std::string MonitorImport::Summary(const Ledger& after) const {
  const auto counts = [](const StreamCounts& was, const StreamCounts& now) {
    return fmt::format("{} read, {} duplicate, {} rejected", now.read - was.read,
                       now.duplicate - was.duplicate, now.rejected_total() - was.rejected_total());
  };
  std::string text = fmt::format(
      "{}\n  predictions: {}\n  labels: {}; the state now has {} late and {} unmatched\n", name_,
      counts(before_.predictions, after.predictions), counts(before_.labels, after.labels),
      after.labels.late, after.labels.unmatched);
  text += first_reject_;
  if (after.predictions.earliest < after.labels_trimmed_to) {
    text += fmt::format(
        "  labels before {} may be missing, as Kafka had trimmed them; if the state now has them "
        "all, set `labels.complete_from`\n",
        FormatTime(after.labels_trimmed_to));
  }
  return text;
}

std::string MonitorImport::SummaryOfFiles() const {
  return fmt::format("{}\n  {} predictions, {} labels and {} rejects sent to the cluster\n{}",
                     name_, predictions_, labels_, rejects_, first_reject_);
}

absl::Status MonitorImport::Refusal(std::string_view event, Time time) const {
  return absl::FailedPreconditionError(fmt::format(
      "monitor {}: the files hold {} timed {}, a day that is already counted and whose rows have "
      "expired, so a repeat could not be told from a new row. Nothing was imported. Leave out "
      "the predictions from {} until {} with their labels, or import into a new `state_dir`",
      name_, event, FormatTime(time), FormatTime(before_.predictions.earliest),
      FormatTime(before_.expired_before)));
}

}  // namespace hindsight
