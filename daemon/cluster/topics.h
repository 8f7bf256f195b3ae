// A cluster's own topics. Partition N of the first three belongs to shard N.
#pragma once

#include <string>
#include <vector>

#include "daemon/kafka/inspector.h"
#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/event/row_key.h"

namespace hindsight {

struct ClusterNames {
  explicit ClusterNames(const KafkaSettings& kafka) : prefix(kafka.group + ".") {}

  std::string ShardWriter(size_t shard) const { return prefix + "shard-" + std::to_string(shard); }

  std::string prefix;
  std::string events = prefix + "events";    // Packets on their way to a shard.
  std::string rows = prefix + "rows";        // Each shard's rows, as they change.
  std::string state = prefix + "state";      // Its named values: tallies, bookmarks and status.
  std::string control = prefix + "control";  // The charter.
  std::string group = prefix + "shards";
  std::string import_writer = prefix + "import";
};

// A store needs the key's other bits evenly spread.
inline size_t ShardOf(const RowKey& key, size_t shards) {
  return uint64_t{static_cast<uint16_t>(key.low)} * shards >> 16;
}

// Refuses topics with which counts could be lost. With `may_create`, makes those of a new cluster.
absl::Status PrepareTopics(const KafkaSettings& kafka, bool may_create);

// What the events topic holds now, by shard.
absl::StatusOr<std::vector<OffsetRange>> EventOffsets(const KafkaSettings& kafka);

}  // namespace hindsight
