#include "daemon/cluster/crew.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "daemon/store/store_numbers.h"

namespace hindsight {
namespace {

constexpr Duration kKeepOthersFor = kHour;

}  // namespace

Crew::~Crew() {
  for (auto& [index, worker] : workers_) worker.RequestStop();
}

// All the workers start anew on any change, as their parts of the budget do.
absl::Status Crew::Hold(const std::set<int32_t>& shards) {
  stopping_ |= shards != held_;
  bool all_stopped = true;
  for (auto& [index, worker] : workers_) {
    if (stopping_) worker.RequestStop();
    all_stopped &= worker.stopped();
    RETURN_IF_ERROR(worker.failure());
  }
  if (stopping_ && all_stopped) Start(shards);
  return absl::OkStatus();
}

void Crew::Start(const std::set<int32_t>& shards) {
  spdlog::info("holding the shards [{}]", fmt::join(shards, ", "));
  workers_.clear();
  held_ = shards;
  held_since_ = TickNow();
  stopping_ = dropped_others_ = false;
  for (const int32_t shard : shards) {
    const MemoryBudget part{.kafka_buffers = budget_.kafka_buffers / shards.size(),
                            .unsaved = budget_.unsaved / shards.size()};
    workers_.try_emplace(shard, host_, shard, part);
  }
}

absl::Status Crew::DropOthers() {
  if (Since(held_since_) < kKeepOthersFor || std::exchange(dropped_others_, true))
    return absl::OkStatus();
  for (size_t shard = 0; shard < host_.settings->kafka.shards; ++shard) {
    if (!workers_.contains(shard))
      RETURN_IF_ERROR(host_.folder.DropStore(kFirstShardStore + shard));
  }
  return host_.folder.DropStore(kLoneStore);  // It was adopted, or the instance would have refused.
}

void Crew::Describe(Health& health) const {
  for (const auto& [index, worker] : workers_) {
    ShardHealth& shard = health.shards[index];
    shard.held = worker.held();
    if (!shard.trouble.empty() && shard.held->rebuilt < 1)
      shard.trouble = fmt::format("is being rebuilt here: {:.0f}% done", 100 * shard.held->rebuilt);
    if (const std::optional<DeadLetters::Counts> own = worker.dead_letters()) {
      const DeadLetters::Counts sum = health.progress.dead_letters.value_or(DeadLetters::Counts());
      health.progress.dead_letters = {sum.written + own->written, sum.dropped + own->dropped};
    }
  }
}

}  // namespace hindsight
