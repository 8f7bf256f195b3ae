#include "daemon/files/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "daemon/files/plan_event_files.h"
#include "daemon/files/read_event_files.h"
#include "daemon/host/clocks.h"
#include "daemon/store/spilling_store.h"

namespace hindsight {
namespace {

// Of the events that the engine will admit.
Time NewestInBatch(const EventBatch& batch, const Admission& admission) {
  Time newest = kNever;
  const auto note = [&](Time time) {
    newest = std::max(newest, time < admission.before ? time : kNever);
  };
  for (const Prediction& prediction : batch.predictions) note(prediction.time);
  for (const Label& label : batch.labels) note(label.time);
  return newest;
}

// Files are mostly in order of time. An engine that knows early how late they run counts each row
// straight into its last pane, which saves a fifth of the work. Faults wait for the real reading.
Time NewestInTails(const MonitorSettings& monitor, const std::vector<EventFile>& files,
                   const Admission& admission) {
  Time newest = kNever;
  for (const EventFile& file : files) {
    std::error_code pipe;
    if (file.path == kStandardInput ||
        std::filesystem::file_size(file.path, pipe) < 2 * kHeadBytes || pipe)
      continue;
    const auto reader = EventReader::Open(monitor, file);
    if (!reader.ok() || !(*reader)->SkipToTail()) continue;
    (*reader)->RejectTimesAfter(admission.wall);
    for (EventBatch batch; (*reader)->Read(batch).value_or(false);)
      newest = std::max(newest, NewestInBatch(batch, admission));
  }
  return newest;
}

absl::Status NeedsTimedRows(const MonitorSettings& monitor, std::string_view what) {
  return absl::InvalidArgumentError(
      fmt::format("monitor {}: its predictions carry no time, so map `predictions.fields.time`, or "
                  "else {}",
                  monitor.name, what));
}

absl::Status FeedEngine(Engine& engine, size_t place, const MonitorSettings& monitor,
                        const std::vector<EventFile>& files, const Admission& admission,
                        const MemoryBudget& budget, EntityReview* entities) {
  const bool untimed = monitor.predictions.time.empty();
  if (untimed && admission.before != kForever) return NeedsTimedRows(monitor, "leave out --as-of");
  if (const Time end = NewestInTails(monitor, files, admission); end != kNever) engine.Foresee(end);
  return ReadEventFiles(monitor, files, [&](const EventBatch& batch) {
    const auto timed = [](const Label& label) { return label.time != kNever; };
    if (untimed && std::ranges::any_of(batch.labels, timed))  // Each would be late.
      return NeedsTimedRows(monitor, "set `labels.fields.time` to null too");
    const Time newest = NewestInBatch(batch, admission);
    if (newest != kNever) engine.Foresee(std::min(newest, admission.wall));
    RETURN_IF_ERROR(engine.Apply(place, batch, admission));
    if (entities != nullptr) entities->Note(batch);
    return budget.Full(engine.unsaved_bytes()) ? engine.Checkpoint() : absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<Replayed> Replay(const ReplayPlan& plan) {
  const std::vector<MonitorSettings>& monitors = plan.settings.monitors;
  ASSIGN_OR_RETURN(const MemoryBudget budget, DivideMemory(plan.settings, EventSource::kFiles));
  ReturnLargeBlocksWhenFreed();
  Replayed replayed{.store = MakeSpillingStore(budget)};
  ASSIGN_OR_RETURN(replayed.engine, Engine::Open(monitors, *replayed.store));
  Engine& engine = *replayed.engine;

  const Admission admission{
      .wall = WallTime(), .before = plan.as_of.value_or(kForever), .accept_old = true};
  if (plan.as_of) engine.Foresee(*plan.as_of);
  for (size_t place = 0; place < monitors.size(); ++place) {
    ASSIGN_OR_RETURN(const auto files,
                     PlanEventFiles(monitors[place], plan.predictions, plan.labels));
    EntityReview* entities = nullptr;
    if (ReviewsEntities(monitors[place])) {
      const size_t share = plan.settings.memory / 4 / monitors.size();
      entities = &replayed.entities.emplace(place, share).first->second;
    }
    RETURN_IF_ERROR(FeedEngine(engine, place, monitors[place], files, admission, budget, entities));
  }
  engine.Foresee(plan.as_of.value_or(engine.latest_event() + Duration(1)));
  replayed.snapshot = engine.TakeSnapshot();
  return replayed;
}

}  // namespace hindsight
