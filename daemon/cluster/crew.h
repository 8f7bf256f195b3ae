// The workers of the shards that an instance holds. Not thread-safe.
#pragma once

#include <map>
#include <set>

#include "daemon/cluster/shard_worker.h"

namespace hindsight {

class Crew {
 public:
  // `budget` is for all the shards together.
  Crew(ShardHost& host, const MemoryBudget& budget) : host_(host), budget_(budget) {}
  ~Crew();

  // Moves a step towards working on just these, and never waits. Gives a worker's final failure.
  absl::Status Hold(const std::set<int32_t>& shards);
  // Frees the disk of state that others hold, once it is unlikely to come back. Call it only while
  // every shard is up.
  absl::Status DropOthers();

  void Describe(Health& health) const;

 private:
  void Start(const std::set<int32_t>& shards);

  ShardHost& host_;
  const MemoryBudget budget_;
  std::set<int32_t> held_;
  std::map<size_t, ShardWorker> workers_;
  bool stopping_ = false;
  Tick held_since_ = TickNow();
  bool dropped_others_ = false;
};

}  // namespace hindsight
