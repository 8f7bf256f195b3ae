#pragma once

#include <memory>

#include "daemon/cluster/control_log.h"

namespace hindsight {

// Checks the cluster's topics and reads its charter. With `may_found`, a cluster that does not
// exist yet is made, under these settings. Whether they are in force is for the caller to check.
absl::StatusOr<std::unique_ptr<ControlLog>> EnterCluster(const Settings& settings, bool may_found);

}  // namespace hindsight
