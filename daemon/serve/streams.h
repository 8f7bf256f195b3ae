// The streams that a config asks for, each with its decoder.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "daemon/serve/bookmarks.h"
#include "daemon/serve/partition_share.h"
#include "lib/decode/schema_source.h"

namespace hindsight {

struct Stream {
  StreamKey key;
  size_t monitor = 0;  // Its place in the config.
  std::unique_ptr<Decoder> decoder;
};

struct Streams {
  std::shared_ptr<const Settings> settings;  // The decoders point into these two.
  std::unique_ptr<SchemaSource> schemas;
  std::vector<Stream> all;
  PartitionShare share;  // Of their topics' partitions, those to read.

  static absl::StatusOr<Streams> For(std::shared_ptr<const Settings> settings);
  std::set<std::string> Topics() const;
};

// The time of the batch's newest addition of that kind. It must have one.
inline Time LastEventTime(const EventBatch& batch, EventKind kind) {
  return kind == EventKind::kLabel ? batch.labels.back().time : batch.predictions.back().time;
}

}  // namespace hindsight
