#include "daemon/serve/keeper.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/serve/named_value.h"

namespace hindsight {
namespace {

// With nothing read, only the clock has moved, and saving it just lets expired rows go.
constexpr Duration kIdleSaveEvery = 10 * kMinute;

// Of the events counted so far that belong on this topic, whether imported or read elsewhere.
Time LatestCounted(const MonitorSnapshot& monitor, const Bookmarks& bookmarks,
                   const Trimmed& trimmed) {
  const Ledger& ledger = monitor.ledger();
  if (trimmed.kind == EventKind::kPrediction) return ledger.predictions.latest;
  const MonitorSettings& settings = monitor.settings();
  Time latest = kNever;
  for (const SourceLedger& counted : ledger.sources) {
    const auto source =
        std::ranges::find(settings.labels.sources, counted.name, &LabelSource::name);
    // Only its bookmarks still tell the topic of a source that has been renamed.
    const bool of_topic = source != settings.labels.sources.end()
                              ? source->topic == trimmed.topic
                              : bookmarks.streams.contains(
                                    {settings.name, trimmed.kind, counted.name, trimmed.topic});
    if (of_topic) latest = std::max(latest, counted.latest);
  }
  return latest;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Keeper>> Keeper::Open(std::vector<MonitorSettings> monitors,
                                                     std::unique_ptr<Store> store) {
  auto keeper = std::make_unique<Keeper>();
  keeper->store_ = std::move(store);
  ASSIGN_OR_RETURN(keeper->engine_, Engine::Open(std::move(monitors), *keeper->store_));
  ASSIGN_OR_RETURN(keeper->bookmarks_, LoadNamed<Bookmarks>(*keeper->store_->saved()));
  keeper->engine_->Foresee(WallTime());
  return keeper;
}

absl::Status Keeper::Apply(size_t monitor, const EventBatch& batch) {
  excess_.clear();
  return engine_->Apply(monitor, batch, {.wall = WallTime(), .excess = &excess_});
}

absl::Status Keeper::NoteLoss(size_t monitor, Loss loss) {
  if (loss.from == kNever) {
    const Snapshot snapshot = engine_->TakeSnapshot();
    loss.from = std::min(loss.to, snapshot.monitors[monitor]->ledger().predictions.earliest);
  }
  engine_->RecordLoss(monitor, std::move(loss));
  return absl::OkStatus();
}

absl::Status Keeper::NoteTrimmed(size_t monitor, const Trimmed& trimmed) {
  const Snapshot snapshot = engine_->TakeSnapshot();
  const MonitorSnapshot& state = *snapshot.monitors[monitor];
  const Time counted =
      std::max(LatestCounted(state, bookmarks_, trimmed), trimmed.counted_elsewhere);
  if (counted >= trimmed.whole_from) return absl::OkStatus();  // History meets the topic.
  if (counted != kNever) {
    spdlog::warn("monitor {}: the state ends at {}, and the topic '{}' is whole only from {}",
                 state.settings().name, FormatTime(counted), trimmed.topic,
                 FormatTime(trimmed.whole_from));
    engine_->RecordLoss(monitor, {trimmed.kind, trimmed.topic, 0, counted, trimmed.whole_from});
  } else if (trimmed.kind == EventKind::kLabel) {
    spdlog::info("monitor {}: Kafka has trimmed the topic '{}', so labels before {} may be missing",
                 state.settings().name, trimmed.topic, FormatTime(trimmed.whole_from));
    engine_->RecordTrimmedLabels(monitor, trimmed.whole_from);
  }
  return absl::OkStatus();
}

bool Keeper::SaveDue() const {
  const Duration since = Since(saved_at_);
  if (full() || since >= kIdleSaveEvery) return true;
  return since >= MemoryBudget::kCheckpointEvery && ToBytes(bookmarks_) != saved_bookmarks_;
}

absl::Status Keeper::Save() {
  const Change bookmarks = ChangeOf(bookmarks_);
  RETURN_IF_ERROR(engine_->Checkpoint({bookmarks}));
  saved_bookmarks_ = *bookmarks.value;
  saved_at_ = TickNow();
  return absl::OkStatus();
}

}  // namespace hindsight
