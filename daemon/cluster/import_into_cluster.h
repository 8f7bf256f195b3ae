#pragma once

#include <string>

#include "daemon/files/replay.h"

namespace hindsight {

// As Import, for the cluster of the config in that file, which must be running or never have run.
// The events reach the shards in one transaction, so they count wholly or not at all.
absl::StatusOr<std::string> ImportIntoCluster(const std::string& config_file,
                                              const ReplayPlan& plan);

}  // namespace hindsight
