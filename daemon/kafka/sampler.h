// Copies a few records out of topics. It writes nothing to Kafka, not even an offset.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "daemon/kafka/position.h"
#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/decode/decoder.h"

namespace hindsight {

struct SampledRecord {
  std::string topic;
  int32_t partition = 0;
  int64_t offset = 0;
  Time timestamp = kNever;
  std::string key;
  std::string value;
  std::vector<std::pair<std::string, std::string>> headers;

  // The message points into this record and into `header_views`, which it overwrites.
  Message View(std::vector<Header>& header_views) const;
};

enum class SampleFrom { kOldest, kNewest };

// Up to `count` records, shared among the partitions by their sizes. Fails within seconds, naming
// the cause, when the brokers or the topic cannot be read.
absl::StatusOr<std::vector<SampledRecord>> SampleTopic(const KafkaSettings& settings,
                                                       const std::string& topic, size_t count,
                                                       SampleFrom from);

// Up to `count` records of each partition, from its position on.
using PartitionSamples = std::map<TopicPartition, std::vector<SampledRecord>>;
absl::StatusOr<PartitionSamples> SamplePartitions(const KafkaSettings& settings,
                                                  const Positions& positions, size_t count);

}  // namespace hindsight
