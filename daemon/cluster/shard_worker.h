// Keeps one shard at work on a thread of its own, through any fault of Kafka. Thread-safe.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "daemon/cluster/shard.h"
#include "daemon/serve/health.h"

namespace hindsight {

class ShardWorker {
 public:
  ShardWorker(ShardHost& host, size_t index, const MemoryBudget& budget);

  void RequestStop() { thread_.request_stop(); }
  bool stopped() const { return stopped_; }

  absl::Status failure() const;  // What no retry can mend.
  ShardHealth::Held held() const { return {restored_.done, restored_.rows}; }
  std::optional<DeadLetters::Counts> dead_letters() const;

 private:
  void Run(const std::stop_token& stop);
  absl::Status RunShard(const std::stop_token& stop);

  ShardHost& host_;
  const size_t index_;
  const MemoryBudget budget_;
  TroubleLog trouble_;
  RestoreProgress restored_;
  std::atomic<bool> stopped_;

  mutable std::mutex mutex_;  // Guards the next two.
  absl::Status failure_;
  std::optional<DeadLetters::Counts> dead_letters_;
  std::jthread thread_;
};

}  // namespace hindsight
