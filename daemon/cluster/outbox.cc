#include "daemon/cluster/outbox.h"

#include <algorithm>

#include "daemon/cluster/charter.h"
#include "daemon/cluster/topics.h"
#include "daemon/host/clocks.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

// A pack is sent when it is full, which is sooner where there are many to hold.
constexpr size_t kFullPackBytes = 48 << 10;
constexpr size_t kLeastPackBytes = 4 << 10;
constexpr size_t kAllPacksBytes = 1 << 20;

}  // namespace

Outbox::Outbox(const Settings& settings, LogWriter& writer, std::optional<size_t> sender)
    : settings_(settings),
      writer_(writer),
      sender_(sender),
      topic_(ClusterNames(settings.kafka).events),
      digest_(Terms::DigestOf(settings)) {}

absl::Status Outbox::Apply(size_t monitor, const EventBatch& batch) {
  const size_t shards = settings_.kafka.shards;
  std::vector<EventPack>& packs = packs_.try_emplace(monitor, shards).first->second;
  const size_t full =
      std::clamp(kAllPacksBytes / (shards * packs_.size()), kLeastPackBytes, kFullPackBytes);
  const auto add = [&](size_t shard, const auto&... event) {
    packs[shard].Add(event...);
    return packs[shard].bytes().size() < full ? absl::OkStatus() : SendPacks(monitor, packs, full);
  };
  const Time future = WallTime() + Admission::kMostAhead;
  const auto route = [&](const auto& event) {
    const size_t shard = ShardOf(event.id, shards);
    if (event.time > future) packs[shard].Add(event.origin);
    return shard;
  };
  for (const Prediction& prediction : batch.predictions)
    RETURN_IF_ERROR(add(route(prediction), settings_.monitors[monitor], batch, prediction));
  for (const Label& label : batch.labels) RETURN_IF_ERROR(add(route(label), label));
  for (const Reject& reject : batch.rejects) RETURN_IF_ERROR(add(sender_.value_or(0), reject));
  return absl::OkStatus();
}

absl::Status Outbox::NoteLoss(size_t monitor, Loss loss) {
  return Broadcast({.monitor = monitor, .loss = std::move(loss)});
}

absl::Status Outbox::NoteTrimmed(size_t monitor, const Trimmed& trimmed) {
  return Broadcast({.monitor = monitor, .trimmed = trimmed});
}

absl::Status Outbox::Broadcast(const Packet& packet) {
  RETURN_IF_ERROR(Flush());
  for (size_t shard = 0; shard < settings_.kafka.shards; ++shard)
    RETURN_IF_ERROR(Send(shard, packet));
  return absl::OkStatus();
}

absl::Status Outbox::Flush() {
  for (auto& [monitor, packs] : std::exchange(packs_, {}))
    RETURN_IF_ERROR(SendPacks(monitor, packs, 1));
  return absl::OkStatus();
}

absl::Status Outbox::SendPacks(size_t monitor, std::vector<EventPack>& packs, size_t least_bytes) {
  for (size_t shard = 0; shard < packs.size(); ++shard) {
    if (packs[shard].bytes().size() < least_bytes) continue;
    RETURN_IF_ERROR(Send(shard, {.monitor = monitor, .events = packs[shard].bytes()}));
    packs[shard].Clear();
  }
  return absl::OkStatus();
}

absl::Status Outbox::Send(size_t shard, Packet packet) {
  packet.digest = digest_;
  packet.wall = WallTime();
  packet.sender = sender_;
  record_.Clear();
  record_(packet);
  return writer_.Write({topic_, static_cast<int32_t>(shard)}, "", record_.bytes());
}

}  // namespace hindsight
