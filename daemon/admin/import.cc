#include "daemon/admin/import.h"

#include "daemon/admin/import_store.h"
#include "daemon/admin/monitor_import.h"
#include "daemon/host/clocks.h"
#include "daemon/store/memory_budget.h"

namespace hindsight {
namespace {

absl::StatusOr<MonitorImport> BeginImport(Engine& engine, size_t place) {
  const Snapshot snapshot = engine.TakeSnapshot();
  return MonitorImport::Begin(*snapshot.monitors[place]);
}

absl::StatusOr<std::string> ImportMonitor(const ReplayPlan& plan, const MemoryBudget& budget,
                                          Engine& engine, size_t place) {
  const Time wall = WallTime();
  // The clock itself stays: only the daemon knows when Kafka holds nothing unread.
  engine.Foresee(wall);
  ASSIGN_OR_RETURN(MonitorImport import, BeginImport(engine, place));
  RETURN_IF_ERROR(import.Read(plan, plan.settings.monitors[place], [&](const EventBatch& batch) {
    RETURN_IF_ERROR(engine.Apply(place, batch, {.wall = wall, .accept_old = true}));
    return budget.Full(engine.unsaved_bytes()) ? engine.Checkpoint() : absl::OkStatus();
  }));
  engine.RecordImportedLabels(place, import.labelled());
  const Snapshot snapshot = engine.TakeSnapshot();
  return import.Summary(snapshot.monitors[place]->ledger());
}

}  // namespace

absl::StatusOr<std::string> Import(const ReplayPlan& plan) {
  ASSIGN_OR_RETURN(const MemoryBudget budget, DivideMemory(plan.settings, EventSource::kFiles));
  ReturnLargeBlocksWhenFreed();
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
