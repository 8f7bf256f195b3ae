#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace hindsight {

struct TopicPartition {
  std::string topic;
  int32_t partition = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 of the generated comparison.
  friend auto operator<=>(const TopicPartition&, const TopicPartition&) = default;
};

// For each partition, the offset of the next record to read.
using Positions = std::map<TopicPartition, int64_t>;

}  // namespace hindsight
