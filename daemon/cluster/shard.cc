#include "daemon/cluster/shard.h"

#include <algorithm>

#include "daemon/cluster/failures.h"
#include "daemon/cluster/topics.h"
#include "daemon/kafka/topic_admin.h"
#include "daemon/serve/named_value.h"
#include "daemon/store/store_numbers.h"

namespace hindsight {
namespace {

// Figures are published as often as this share of the shard's time allows.
constexpr int kTimePerCheckpointTime = 20;
constexpr Duration kIdleCheckpointEvery = 10 * kMinute;  // It lets expired rows go.
constexpr Duration kTrimEvery = kMinute;
constexpr Duration kBusyWait{10};
constexpr Duration kIdleWait{200};

// A commit writes a mark to every shard, so with many it comes less often; but the clock passes two
// commits, and must stay current.
Duration CommitEvery(size_t shards) {
  return kSecond * std::clamp<int64_t>(static_cast<int64_t>(shards) / 16, 1, 4);
}

// Of the monitors that are configured or still have rows.
Time AllExpiredBefore(const Engine& engine, const Settings& settings) {
  Time before = kForever;
  for (const auto& [name, ledger] : engine.ledgers()) {
    const Time newest = std::max(ledger.predictions.latest, ledger.labels.latest);
    const bool has_rows = newest != kNever && newest >= ledger.expired_before;
    if (has_rows || std::ranges::count(settings.monitors, name, &MonitorSettings::name) > 0)
      before = std::min(before, ledger.expired_before);
  }
  return before;
}

}  // namespace

Shard::Shard(ShardHost& host, size_t index, const MemoryBudget& budget)
    : host_(host),
      settings_(*host.settings),
      index_(index),
      budget_(budget),
      events_partition_{ClusterNames(settings_.kafka).events, static_cast<int32_t>(index)},
      commit_every_(CommitEvery(settings_.kafka.shards)) {}

absl::Status Shard::Open(RestoreProgress& progress, const std::stop_token& stop) {
  const KafkaSettings& kafka = settings_.kafka;
  const size_t quarter = budget_.kafka_buffers / 4;
  ASSIGN_OR_RETURN(log_, ShardLog::Open(kafka, index_, quarter));
  ASSIGN_OR_RETURN(auto local, host_.folder.OpenStore(kFirstShardStore + index_));
  RETURN_IF_ERROR(RestoreShard(kafka, *log_, *local, budget_, progress, stop));
  RETURN_IF_ERROR(Load(std::move(local)));
  RETURN_IF_ERROR(CheckEventsAreKept());
  outbox_.emplace(settings_, log_->writer(), index_);
  events_.emplace(kafka, events_partition_, std::vector{status_.counted_to}, quarter);
  const PartitionShare share{static_cast<uint32_t>(index_), static_cast<uint32_t>(kafka.shards)};
  ASSIGN_OR_RETURN(sources_, SourceReader::Open(host_.settings, 2 * quarter, keeper_->bookmarks(),
                                                *outbox_, share));
  return absl::OkStatus();
}

absl::Status Shard::Load(std::unique_ptr<Store> local) {
  store_.emplace(*log_, std::move(local));
  const std::shared_ptr<const SavedValues> saved = store_->saved();
  ASSIGN_OR_RETURN(status_, LoadNamed<ShardStatus>(*saved));
  // An instance that has slept must know all that the shard's last owner did.
  ASSIGN_OR_RETURN(charter_, host_.control.Await(status_.charter_offset));
  const uint64_t digest = Terms::DigestOf(settings_);
  RETURN_IF_ERROR(charter_->terms.StillAre(digest));
  if (status_.digest != digest) {
    status_ = {digest};
    // Even an idle shard must save every config, or shards would number label sources differently.
    unsaved_ = true;
  }

  ASSIGN_OR_RETURN(retention_, LoadNamed<RowRetention>(*saved));
  ASSIGN_OR_RETURN(InboxState state, LoadNamed<InboxState>(*saved));
  status_.counted_to = state.next_offset;
  auto importing = std::make_unique<ImportingStore>(*store_);
  ImportingStore& for_inbox = *importing;
  ASSIGN_OR_RETURN(keeper_, Keeper::Open(settings_.monitors, std::move(importing)));
  inbox_.emplace(settings_, host_.control, *keeper_, for_inbox, std::move(state));
  return absl::OkStatus();
}

// Waiting would not do: a re-created partition grows until it has the offset, with other events.
absl::Status Shard::CheckEventsAreKept() {
  ASSIGN_OR_RETURN(const std::vector<OffsetRange> kept, EventOffsets(settings_.kafka));
  if (kept[index_].begin <= status_.counted_to && status_.counted_to <= kept[index_].end)
    return absl::OkStatus();
  RETURN_IF_ERROR(log_->ProveOwner());  // A later one may have trimmed it.
  return LostRecordsError(events_partition_);
}

absl::Status Shard::Step() {
  charter_ = host_.control.charter();
  RETURN_IF_ERROR(charter_->terms.StillAre(status_.digest));
  const Duration wait = Since(took_events_at_) < kIdleWait ? kBusyWait : kIdleWait;
  if (charter_->terms.phase == Terms::Phase::kRunning) {
    RETURN_IF_ERROR(sources_->Read(Since(took_events_at_) < kBusyWait ? Duration() : wait));
    RETURN_IF_ERROR(ReadEvents({}));
  } else {
    RETURN_IF_ERROR(ReadEvents(wait));
  }
  const Time clock = std::min(inbox_->clock(), host_.agreed_clock.load());
  if (clock > keeper_->engine().as_of()) keeper_->engine().Advance(clock);
  const bool full = budget_.Full(keeper_->engine().unsaved_bytes());
  if (!full && Since(committed_at_) < commit_every_) return absl::OkStatus();
  return Commit(full || CheckpointDue());
}

absl::Status Shard::Close() { return Commit(unsaved_); }

absl::Status Shard::ReadEvents(Duration wait) {
  return events_->Poll(wait, [this](const Message& record) {
    const absl::StatusOr<bool> changed = inbox_->Take(record.value);
    if (changed.value_or(false)) {
      unsaved_ = true;
      took_events_at_ = TickNow();
    }
    return changed.status();
  });
}

bool Shard::CheckpointDue() const {
  const Duration since = Since(checkpointed_at_);
  if (!unsaved_) return since >= kIdleCheckpointEvery;
  const bool has_news = inbox_->clock() > status_.clock || inbox_->Drained(charter_->terms);
  return since >= MemoryBudget::kCheckpointEvery ||
         (has_news && since >= kTimePerCheckpointTime * checkpoint_took_);
}

absl::Status Shard::Commit(bool checkpoint) {
  committed_at_ = TickNow();
  sources_->BeforeSave();
  RETURN_IF_ERROR(outbox_->Flush());
  RETURN_IF_ERROR(SendMark());
  std::vector<Change> notes = {ChangeOf(keeper_->bookmarks())};
  if (checkpoint || !unsaved_) {
    status_.counted_to = inbox_->state().next_offset = events_->next();
    notes.push_back(ChangeOf(inbox_->state()));
    status_.clock = std::max(status_.clock, inbox_->clock());
    status_.drained = inbox_->Drained(charter_->terms) ? charter_->terms.serial : 0;
  }
  status_.written = WallTime();
  status_.charter_offset = host_.control.charter()->next_offset;
  status_.sources = sources_->progress();
  notes.push_back(ChangeOf(status_));
  RETURN_IF_ERROR(checkpoint ? Checkpoint(std::move(notes))
                             : store_->CommitNotes(std::move(notes)));
  sources_->AfterSave();
  if (trimmed_at_ ? Since(*trimmed_at_) >= kTrimEvery : checkpoint) Trim();
  return absl::OkStatus();
}

absl::Status Shard::SendMark() {
  ClockMark mark{kForever};
  for (size_t monitor = 0; monitor < settings_.monitors.size(); ++monitor)
    mark.read_to = std::min(mark.read_to, sources_->clock(monitor));
  if (charter_->terms.phase == Terms::Phase::kDraining) mark.drain = charter_->terms.serial;
  if (std::exchange(sent_mark_, mark) == mark) return absl::OkStatus();
  return outbox_->Broadcast({.mark = mark});
}

absl::Status Shard::Checkpoint(std::vector<Change> notes) {
  Engine& engine = keeper_->engine();
  retention_.Advance(log_->ends().rows, WallTime(), AllExpiredBefore(engine, settings_));
  notes.push_back(ChangeOf(retention_));
  RETURN_IF_ERROR(engine.Checkpoint(std::move(notes)));
  unsaved_ = false;
  checkpointed_at_ = TickNow();
  checkpoint_took_ = Since(committed_at_);
  return absl::OkStatus();
}

void Shard::Trim() {
  trimmed_at_ = TickNow();
  const Positions needed = {{events_partition_, status_.counted_to},
                            {log_->rows(), retention_.needed_from}};
  trimming_.Tell(DeleteRecordsBefore(log_->writer().client(), needed));
}

}  // namespace hindsight
