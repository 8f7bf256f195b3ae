#include "daemon/admin/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "daemon/admin/import_store.h"
#include "daemon/files/read_event_files.h"
#include "daemon/store/memory_budget.h"

namespace hindsight {
namespace {

// The prediction times that are in the tallies although their rows are gone.
class ClosedDays {
 public:
  static absl::StatusOr<ClosedDays> Of(const MonitorSnapshot& monitor) {
    ClosedDays closed;
    closed.span_ = {monitor.ledger().predictions.earliest, monitor.ledger().expired_before};
    const auto note = [&](Span pane, const Tally& /*tally*/) {
      if (pane.from == kNever) closed.all_before_ = pane.to;
      closed.days_.insert(Floor(pane.from, kDay));
    };
    for (const ModelSeen& model : monitor.models()) {
      RETURN_IF_ERROR(monitor.Visit({model.name}, {kNever, closed.span_.to}, note));
    }
    return closed;
  }

  bool Holds(Time time) const {
    if (time < span_.from || time >= span_.to) return false;
    return time < all_before_ || days_.contains(Floor(time, kDay));
  }
  Span span() const { return span_; }

 private:
  Span span_;
  Time all_before_ = kNever;
  std::set<Time> days_;
};

// Checks one monitor's events on their way into the engine, and sums them up.
class MonitorImport {
 public:
  MonitorImport(const MonitorSnapshot& monitor, ClosedDays closed)
      : name_(monitor.settings().name),
        before_(monitor.ledger()),
        closed_(std::move(closed)),
        latest_by_source_(monitor.settings().labels.sources.size(), kNever) {}

  absl::Status Check(const EventBatch& batch) {
    for (const Prediction& prediction : batch.predictions) {
      if (closed_.Holds(prediction.time)) return Refusal("a prediction", prediction.time);
      earliest_prediction_ = std::min(earliest_prediction_, prediction.time);
    }
    for (const Label& label : batch.labels) {
      if (label.time == kNever) continue;
      earliest_label_ = std::min(earliest_label_, label.time);
      latest_by_source_[label.source] = std::max(latest_by_source_[label.source], label.time);
    }
    if (first_reject_.empty() && !batch.rejects.empty()) {
      first_reject_ = DescribeReject(batch.rejects.front());
    }
    return absl::OkStatus();
  }

  // An old label is welcome only where it may belong to a prediction that came with it.
  absl::Status CheckOldLabels() const {
    const bool orphaned = earliest_prediction_ >= before_.expired_before;
    return orphaned && closed_.Holds(earliest_label_) ? Refusal("a label", earliest_label_)
                                                      : absl::OkStatus();
  }

  // The times for which the files had every source's labels.
  Span labelled() const {
    return {std::min(earliest_prediction_, earliest_label_), std::ranges::min(latest_by_source_)};
  }

  std::string Summary(const Ledger& after) const {
    const auto counts = [](const StreamCounts& was, const StreamCounts& now) {
      return fmt::format("{} read, {} duplicate, {} rejected", now.read - was.read,
                         now.duplicate - was.duplicate,
                         now.rejected_total() - was.rejected_total());
    };
    std::string text = fmt::format(
        "{}\n  predictions: {}\n  labels: {}; the state now has {} late and {} unmatched\n", name_,
        counts(before_.predictions, after.predictions), counts(before_.labels, after.labels),
        after.labels.late, after.labels.unmatched);
    if (!first_reject_.empty()) text += fmt::format("  first reject: {}\n", first_reject_);
    if (after.predictions.earliest < after.labels_trimmed_to) {
      text += fmt::format(
          "  labels before {} may be missing, as Kafka had trimmed them; if the state now has them "
          "all, set `labels.complete_from`\n",
          FormatTime(after.labels_trimmed_to));
    }
    return text;
  }

 private:
  absl::Status Refusal(std::string_view event, Time time) const {
    return absl::FailedPreconditionError(fmt::format(
        "monitor {}: the files hold {} timed {}, a day that is already counted and whose rows have "
        "expired, so a repeat could not be told from a new row. Nothing was imported. Leave out "
        "the predictions from {} until {} with their labels, or import into a new `state_dir`",
        name_, event, FormatTime(time), FormatTime(closed_.span().from),
        FormatTime(closed_.span().to)));
  }

  std::string name_;
  Ledger before_;
  ClosedDays closed_;
  Time earliest_prediction_ = kForever;
  Time earliest_label_ = kForever;
  std::vector<Time> latest_by_source_;
  std::string first_reject_;
};

absl::StatusOr<MonitorImport> BeginImport(Engine& engine, size_t place) {
  ASSIGN_OR_RETURN(const Snapshot snapshot, engine.TakeSnapshot());
  ASSIGN_OR_RETURN(ClosedDays closed, ClosedDays::Of(*snapshot.monitors[place]));
  return MonitorImport(*snapshot.monitors[place], std::move(closed));
}

absl::StatusOr<std::string> ImportMonitor(const ReplayPlan& plan, const MemoryBudget& budget,
                                          Engine& engine, size_t place) {
  const MonitorSettings& monitor = plan.settings.monitors[place];
  if (!plan.predictions.empty() && monitor.predictions.time.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("monitor {}: map `predictions.fields.time`, as a file has no record's "
                    "timestamp to stand in",
                    monitor.name));
  }
  ASSIGN_OR_RETURN(const auto files, PlanEventFiles(monitor, plan.predictions, plan.labels));
  const Time wall = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  // The clock itself stays: only the daemon knows when Kafka holds nothing unread.
  RETURN_IF_ERROR(engine.Foresee(wall));
  ASSIGN_OR_RETURN(MonitorImport import, BeginImport(engine, place));
  RETURN_IF_ERROR(ReadEventFiles(monitor, files, [&](const EventBatch& batch) {
    RETURN_IF_ERROR(import.Check(batch));
    RETURN_IF_ERROR(engine.Apply(place, batch, {.wall = wall, .accept_old = true}));
    return budget.Full(engine.unsaved_bytes()) ? engine.Checkpoint() : absl::OkStatus();
  }));
  RETURN_IF_ERROR(import.CheckOldLabels());
  engine.RecordImportedLabels(place, import.labelled());
  ASSIGN_OR_RETURN(const Snapshot snapshot, engine.TakeSnapshot());
  return import.Summary(snapshot.monitors[place]->ledger());
}

}  // namespace

absl::StatusOr<std::string> Import(const ReplayPlan& plan) {
  ASSIGN_OR_RETURN(const MemoryBudget budget, DivideMemory(plan.settings, EventSource::kFiles));
  std::string summary;
  const auto fill = [&](Database& database) -> absl::Status {
    ASSIGN_OR_RETURN(const auto store, ImportStore::Open(database));
    ASSIGN_OR_RETURN(const auto engine, Engine::Open(plan.settings.monitors, *store));
    store->SetExpiries(engine->expiries());
    for (size_t place = 0; place < plan.settings.monitors.size(); ++place) {
      ASSIGN_OR_RETURN(const std::string part, ImportMonitor(plan, budget, *engine, place));
      summary += part;
    }
    RETURN_IF_ERROR(engine->Checkpoint());
    return store->Finish();
  };
  RETURN_IF_ERROR(
      Database::Amend(plan.settings.state_dir, {budget.block_cache, budget.filters}, fill));
  return summary;
}

}  // namespace hindsight
