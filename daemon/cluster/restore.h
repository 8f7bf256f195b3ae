#pragma once

#include <atomic>
#include <stop_token>

#include "daemon/cluster/shard_log.h"
#include "daemon/store/memory_budget.h"

namespace hindsight {

// Other threads watch it.
struct RestoreProgress {
  std::atomic<double> done;  // From 0 to 1.
  std::atomic<int64_t> rows;
};

// Brings `local` up to the ends of a log that was just opened, from wherever it stands: a fresh
// disk and one that missed a commit are the same case. What is read is kept, even if it is cut
// short.
absl::Status RestoreShard(const KafkaSettings& kafka, const ShardLog& log, Store& local,
                          const MemoryBudget& budget, RestoreProgress& progress,
                          const std::stop_token& stop);

}  // namespace hindsight
