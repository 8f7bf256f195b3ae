// The whole cluster, as a mirror shows it.
#pragma once

#include <optional>

#include "daemon/cluster/charter.h"
#include "daemon/cluster/mirror.h"
#include "daemon/serve/health.h"
#include "lib/engine/pane_sum_cache.h"

namespace hindsight {

// Fills in the shards, the progress of reading and the clock, which is the least of the shards'.
// A shard is stale once it has been silent for `patience`, or is about that far behind another.
Health SurveyShards(const Mirror& mirror, const Terms& terms, Duration patience);
bool AllUp(const Health& health);

// Every shard's tallies as of one time, merged. Its own `as_of` is later where a shard has already
// moved its panes past that time; then windows cannot be read from it.
absl::StatusOr<Snapshot> MergeMirror(Mirror& mirror, const Charter& charter, Time as_of,
                                     const std::shared_ptr<PaneSumCache>& cache);

}  // namespace hindsight
