#include "daemon/cluster/mirror.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/cluster/failures.h"
#include "daemon/cluster/topics.h"
#include "daemon/store/parted_values.h"
#include "daemon/store/store_numbers.h"

namespace hindsight {
namespace {

constexpr std::string_view kEngineNames = "e/";

std::string PrefixOf(size_t shard) { return fmt::format("{}/", shard); }

}  // namespace

absl::StatusOr<std::unique_ptr<Mirror>> Mirror::Open(std::shared_ptr<const Settings> settings,
                                                     const StateFolder& folder,
                                                     size_t buffer_bytes) {
  auto mirror = std::make_unique<Mirror>();
  KafkaSettings kafka = settings->kafka;
  kafka.properties["fetch.wait.max.ms"] = "250";  // So that ends are seen between commits.
  mirror->settings_ = std::move(settings);
  mirror->buffer_bytes_ = buffer_bytes / 2;
  mirror->copies_.resize(kafka.shards);
  RETURN_IF_ERROR(folder.DropStore(kMirrorStore));
  ASSIGN_OR_RETURN(mirror->store_, folder.OpenStore(kMirrorStore));
  mirror->reader_.emplace(kafka, TopicPartition{ClusterNames(kafka).state, 0},
                          std::vector(kafka.shards, LogReader::kFromBeginning), buffer_bytes / 2);
  return mirror;
}

absl::Status Mirror::Read(Duration wait) {
  absl::Status polled = reader_->Poll(
      wait, [this](const Message& record) { return Take(record); },
      [this](size_t shard) { ReachEnd(copies_[shard]); });
  RETURN_IF_ERROR(Show());
  RETURN_IF_ERROR(Spill());
  return polled;
}

absl::Status Mirror::ReadThrough() {
  while (std::ranges::any_of(copies_, &Copy::torn)) RETURN_IF_ERROR(Read(Duration(100)));
  return absl::OkStatus();
}

absl::Status Mirror::Take(const Message& record) {
  Copy& copy = copies_[record.origin.partition];
  if (record.key == ShardStatus::kName)
    return FromBytes(record.value, copy.arriving_status.emplace());
  if (record.key.starts_with(kEngineNames))
    copy.arriving.Add(PrefixOf(record.origin.partition).append(record.key), record.value);
  return absl::OkStatus();
}

void Mirror::ReachEnd(Copy& copy) {
  copy.changed |= copy.torn || copy.arriving.bytes() > 0;
  copy.torn = false;
  copy.whole_status = copy.arriving_status;
  waiting_.Absorb(copy.arriving);
}

absl::Status Mirror::Show() {
  if (waiting_.bytes() > 0) RETURN_IF_ERROR(CommitLocally(*store_, waiting_.Take()));
  for (size_t shard = 0; shard < copies_.size(); ++shard) {
    Copy& copy = copies_[shard];
    if (copy.torn) continue;
    // Unchanged shards too, or they would keep the disk from dropping the others' old values.
    copy.values.Show(JoinParts(store_->saved(), PrefixOf(shard)));
    copy.status = copy.whole_status;
    if (std::exchange(copy.changed, false)) copy.engine.reset();
  }
  return absl::OkStatus();
}

absl::Status Mirror::Spill() {
  size_t bytes = 0;
  for (const Copy& copy : copies_) bytes += copy.arriving.bytes();
  if (bytes <= buffer_bytes_) return absl::OkStatus();
  for (Copy& copy : copies_) {
    copy.torn |= copy.arriving.bytes() > 0;
    waiting_.Absorb(copy.arriving);
  }
  return CommitLocally(*store_, waiting_.Take());
}

absl::StatusOr<Snapshot> Mirror::SnapshotOf(size_t shard, Time as_of) {
  Copy& copy = copies_[shard];
  if (copy.engine == nullptr) {
    ASSIGN_OR_RETURN(copy.engine, Engine::Open(settings_->monitors, copy.values));
  }
  copy.engine->Advance(as_of);
  return copy.engine->TakeSnapshot();
}

}  // namespace hindsight
