#include "lib/engine/engine.h"

#include <algorithm>

#include "lib/engine/configure.h"
#include "lib/engine/monitor_state.h"

namespace hindsight {
namespace {

constexpr std::string_view kRegisterName = "e/engine";

}  // namespace

Engine::Engine(Store& store) : store_(store) {}
Engine::~Engine() = default;

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(std::vector<MonitorSettings> monitors,
                                                     Store& store) {
  std::unique_ptr<Engine> engine(new Engine(store));
  const std::shared_ptr<const SavedValues> saved = store.saved();
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, saved->Read(kRegisterName));
  if (bytes) RETURN_IF_ERROR(FromBytes(*bytes, engine->register_));
  for (uint32_t id = 0; id < engine->register_.names.size(); ++id) {
    ASSIGN_OR_RETURN(engine->known_.emplace_back(), MonitorState::Load(id, *saved));
  }
  RETURN_IF_ERROR(engine->Reconfigure(std::move(monitors)));
  return engine;
}

absl::Status Engine::Reconfigure(std::vector<MonitorSettings> monitors) {
  std::vector<std::string>& names = register_.names;
  const auto id_of = [&](const MonitorSettings& settings) -> size_t {
    return std::ranges::find(names, settings.name) - names.begin();
  };
  for (const MonitorSettings& settings : monitors) {
    if (const size_t id = id_of(settings); id < names.size())
      RETURN_IF_ERROR(CheckChange(known_[id]->books(), settings));
  }
  configured_.clear();
  for (MonitorSettings& settings : monitors) {
    const size_t id = id_of(settings);
    if (id == names.size()) {
      names.push_back(settings.name);
      known_.push_back(std::make_unique<MonitorState>(id));
    }
    configured_.push_back(known_[id].get());
    known_[id]->Configure(std::make_shared<const MonitorSettings>(std::move(settings)),
                          register_.foreseen);
  }
  return absl::OkStatus();
}

absl::Status Engine::Apply(size_t monitor, const EventBatch& batch, const Admission& admission) {
  return configured_[monitor]->Apply(batch, admission, store_);
}

void Engine::Foresee(Time at_least) {
  register_.foreseen = std::max(register_.foreseen, at_least);
  for (MonitorState* monitor : configured_) monitor->Foresee(at_least);
}

void Engine::Advance(Time as_of) {
  MoveClock(as_of);
  for (MonitorState* monitor : configured_) monitor->Expire(register_.as_of);
  Foresee(as_of);
}

void Engine::AdvanceMonitor(size_t monitor, Time as_of) {
  MoveClock(as_of);
  configured_[monitor]->Expire(as_of);
  configured_[monitor]->Foresee(as_of);
}

void Engine::MoveClock(Time as_of) {
  if (as_of <= register_.as_of) return;
  register_.as_of = as_of;
  register_.foreseen = std::max(register_.foreseen, as_of);
  for (const auto& monitor : known_) {
    if (std::ranges::count(configured_, monitor.get()) == 0) monitor->ExpireRemoved(as_of);
  }
}

Time Engine::latest_event() const {
  Time latest = kNever;
  for (const MonitorState* monitor : configured_) {
    const Ledger& ledger = monitor->books().ledger;
    latest = std::max({latest, ledger.predictions.latest, ledger.labels.latest});
  }
  return latest;
}

void Engine::RecordLoss(size_t monitor, Loss loss) {
  configured_[monitor]->RecordLoss(std::move(loss));
}

void Engine::RecordTrimmedLabels(size_t monitor, Time oldest) {
  configured_[monitor]->RecordTrimmedLabels(oldest);
}

void Engine::RecordImportedLabels(size_t monitor, Span span) {
  configured_[monitor]->RecordImportedLabels(span);
}

std::vector<std::pair<std::string, Ledger>> Engine::ledgers() const {
  std::vector<std::pair<std::string, Ledger>> ledgers;
  ledgers.reserve(known_.size());
  for (const auto& monitor : known_) {
    ledgers.emplace_back(register_.names[monitor->id()], monitor->books().ledger);
  }
  return ledgers;
}

std::vector<Expiry> Engine::expiries() const {
  std::vector<Expiry> expiries;
  expiries.reserve(known_.size());
  for (const auto& monitor : known_) {
    expiries.push_back({monitor->id(), monitor->books().ledger.expired_before});
  }
  return expiries;
}

Snapshot Engine::TakeSnapshot() {
  Snapshot snapshot{register_.foreseen};
  const std::shared_ptr<const SavedValues> saved = store_.saved();
  for (MonitorState* monitor : configured_)
    snapshot.monitors.push_back(monitor->TakeSnapshot(saved));
  return snapshot;
}

absl::Status Engine::Checkpoint(std::vector<Change> also) {
  const std::shared_ptr<const SavedValues> saved = store_.saved();
  for (const auto& monitor : known_) RETURN_IF_ERROR(monitor->Save(*saved, also));
  also.push_back({std::string(kRegisterName), ToBytes(register_)});
  return store_.Commit(std::move(also), expiries());
}

size_t Engine::unsaved_bytes() const {
  size_t bytes = store_.unsaved_bytes();
  for (const auto& monitor : known_) bytes += monitor->books().panes.unsaved_bytes();
  return bytes;
}

}  // namespace hindsight
