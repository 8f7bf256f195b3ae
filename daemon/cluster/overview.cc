#include "daemon/cluster/overview.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/cluster/claims.h"

namespace hindsight {
namespace {

void AddProgress(ReadingProgress& sum, const ReadingProgress& part) {
  sum.reading &= part.reading;
  sum.held_back |= part.held_back;
  for (const auto& [name, topic] : part.topics) {
    sum.topics[name].held += topic.held;
    sum.topics[name].unread += topic.unread;
  }
}

}  // namespace

Health SurveyShards(const Mirror& mirror, const Terms& terms, Duration patience) {
  Health health{.progress = {.reading = true}, .shards = std::vector<ShardHealth>(terms.shards)};
  const uint64_t digest = terms.digest();
  for (size_t index = 0; index < terms.shards; ++index) {
    ShardHealth& shard = health.shards[index];
    const std::optional<ShardStatus>& status = mirror.status(index);
    if (!status || status->digest != digest) {
      shard.trouble = "is missing";
      continue;
    }
    shard.clock = status->clock;
    AddProgress(health.progress, status->sources);
    if (WallTime() - status->written > patience)
      shard.trouble = fmt::format("is stale: silent since {}", FormatTime(status->written));
  }
  health.progress.reading &= AllUp(health);

  const auto [oldest, newest] = std::ranges::minmax(health.shards, {}, &ShardHealth::clock);
  health.clock = oldest.clock;
  for (ShardHealth& shard : health.shards) {
    if (shard.trouble.empty() &&
        newest.clock - shard.clock > patience + MemoryBudget::kCheckpointEvery)
      shard.trouble = "is behind the others";
  }
  return health;
}

bool AllUp(const Health& health) {
  return std::ranges::all_of(health.shards, &std::string::empty, &ShardHealth::trouble);
}

absl::StatusOr<Snapshot> MergeMirror(Mirror& mirror, const Charter& charter, Time as_of,
                                     const std::shared_ptr<PaneSumCache>& cache) {
  Snapshot merged{as_of};
  std::vector<std::vector<std::shared_ptr<const MonitorSnapshot>>> by_monitor;
  for (size_t shard = 0; shard < charter.terms.shards; ++shard) {
    ASSIGN_OR_RETURN(const Snapshot snapshot, mirror.SnapshotOf(shard, as_of));
    merged.as_of = std::max(merged.as_of, snapshot.as_of);
    by_monitor.resize(snapshot.monitors.size());
    for (size_t i = 0; i < by_monitor.size(); ++i) by_monitor[i].push_back(snapshot.monitors[i]);
  }
  for (auto& shards : by_monitor) {
    const PlacedNames placed = GrantedNames(charter, shards.front()->settings());
    merged.monitors.push_back(MergeShards(std::move(shards), placed, cache));
  }
  return merged;
}

}  // namespace hindsight
