#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lib/engine/pane_sum_cache.h"
#include "lib/engine/snapshot.h"

namespace hindsight {

// The models and slice values that hold a place under the caps in every shard's eyes.
struct PlacedNames {
  std::set<std::string> models;
  std::set<SliceValue> slice_values;
};

// One monitor over shards that hold distinct ids, as a single engine would show it. The shards have
// the same settings and clock. Names that are not `placed` join `(other)`.
std::shared_ptr<const MonitorSnapshot> MergeShards(
    std::vector<std::shared_ptr<const MonitorSnapshot>> shards, const PlacedNames& placed,
    std::shared_ptr<PaneSumCache> cache = std::make_shared<PaneSumCache>(0));

}  // namespace hindsight
