// A command's view of a cluster: its charter, and a mirror in a temporary folder.
#pragma once

#include <memory>

#include "daemon/cluster/control_log.h"
#include "daemon/cluster/mirror.h"
#include "daemon/store/temporary_folder.h"

namespace hindsight {

struct ClusterVisit {
  // Past this, a shard that has not been heard from is taken not to be running.
  static constexpr Duration kPatience = kMinute;

  std::unique_ptr<TemporaryFolder> folder;
  std::unique_ptr<ControlLog> control;
  std::unique_ptr<Mirror> mirror;  // It has read nothing yet.

  static bool IsRunning(const std::optional<ShardStatus>& status) {
    return status && WallTime() - status->written < kPatience;
  }

  // `may_found` is as in EnterCluster.
  static absl::StatusOr<ClusterVisit> Begin(const std::shared_ptr<const Settings>& settings,
                                            bool may_found);
};

}  // namespace hindsight
