// Places under the caps are granted through the charter, so that every shard picks the same values.
#pragma once

#include <optional>
#include <vector>

#include "daemon/cluster/charter.h"
#include "lib/engine/merged_snapshot.h"
#include "lib/event/event.h"

namespace hindsight {

// What must be settled before the batch is counted: values for which there may be room, and places
// that would otherwise seem stale. None for nearly every batch.
std::optional<Proposal> ClaimsFor(const Charter& charter, const MonitorSettings& monitor,
                                  const EventBatch& batch, Time wall);

// For Admission::granted. They point into the charter.
std::vector<const Places*> GrantedPlaces(const Charter& charter, const MonitorSettings& monitor);
PlacedNames GrantedNames(const Charter& charter, const MonitorSettings& monitor);

}  // namespace hindsight
