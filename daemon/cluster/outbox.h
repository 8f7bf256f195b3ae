// Sends each event to the shard that holds its id, within the writer's transaction.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "daemon/cluster/event_pack.h"
#include "daemon/cluster/packet.h"
#include "daemon/kafka/log_writer.h"

namespace hindsight {

class Outbox : public EventSink {
 public:
  // `settings` and `writer` outlive it. `sender` is as in Packet.
  Outbox(const Settings& settings, LogWriter& writer, std::optional<size_t> sender);

  absl::Status Apply(size_t monitor, const EventBatch& batch) override;
  absl::Status NoteLoss(size_t monitor, Loss loss) override;
  absl::Status NoteTrimmed(size_t monitor, const Trimmed& trimmed) override;

  // To every shard, after all the events so far.
  absl::Status Broadcast(const Packet& packet);
  // Writes the events in hand. Call it before a commit.
  absl::Status Flush();

 private:
  absl::Status SendPacks(size_t monitor, std::vector<EventPack>& packs, size_t least_bytes);
  absl::Status Send(size_t shard, Packet packet);

  const Settings& settings_;
  LogWriter& writer_;
  const std::optional<size_t> sender_;
  const std::string topic_;
  const uint64_t digest_;
  std::map<size_t, std::vector<EventPack>> packs_;  // By monitor, then by shard.
  ByteWriter record_;
};

}  // namespace hindsight
