// Squares a stream's bookmarks with what its topic holds now, before reading starts or goes on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "daemon/kafka/inspector.h"
#include "daemon/serve/event_sink.h"
#include "daemon/serve/streams.h"

namespace hindsight {

struct Resumption {
  std::vector<Bookmark> bookmarks;  // One for each partition, within its offsets.
  std::optional<Loss> loss;
  std::optional<Trimmed> trimmed;
};

// `partitions` was surveyed after `saved` last moved. A failure is one of Kafka or of the schema
// registry, and worth another try. A loss is of the share's partitions, but a topic is trimmed as a
// whole.
absl::StatusOr<Resumption> Resume(const KafkaSettings& kafka, const Stream& stream,
                                  PartitionShare share, std::span<const Bookmark> saved,
                                  std::span<const OffsetRange> partitions);

}  // namespace hindsight
