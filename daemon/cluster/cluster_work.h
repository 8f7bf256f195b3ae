#pragma once

#include "daemon/serve/work.h"

namespace hindsight {

// Works on the shards that the group assigns, and serves the merged figures of all.
absl::StatusOr<std::unique_ptr<Work>> OpenClusterWork(Station& station);

// What can be known to be wrong without asking Kafka.
absl::Status CheckClusterSettings(const std::shared_ptr<const Settings>& settings);

}  // namespace hindsight
