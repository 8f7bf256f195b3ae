// An instance's part in a cluster, under one config. Not thread-safe.
#pragma once

#include <memory>
#include <optional>

#include "daemon/cluster/crew.h"
#include "daemon/cluster/mirror.h"
#include "daemon/kafka/membership.h"
#include "lib/engine/pane_sum_cache.h"

namespace hindsight {

class Member {
 public:
  // `folder` outlives it. A failure that MayPass is worth another try.
  static absl::StatusOr<std::unique_ptr<Member>> Join(std::shared_ptr<const Settings> settings,
                                                      const StateFolder& folder,
                                                      const MemoryBudget& budget);

  // Follows the group and the shards' commits, waiting a moment. A failure is final.
  absl::Status Step();

  Terms terms() const { return control_->charter()->terms; }
  const Health& health() const { return health_; }  // Of the cluster, and of the shards held here.
  // The whole as of `health().clock`. None while the mirror and the charter do not yet allow it.
  absl::StatusOr<std::optional<Snapshot>> TakeSnapshot();

 private:
  absl::Status JoinGroup();

  std::string instance_;  // Its name in the group.
  std::unique_ptr<ControlLog> control_;
  std::unique_ptr<ShardHost> host_;
  std::unique_ptr<Mirror> mirror_;
  std::unique_ptr<Membership> membership_;
  std::optional<Crew> crew_;
  std::shared_ptr<PaneSumCache> sums_;
  Health health_;
  TroubleLog trouble_{"", "in touch with the cluster again"};
  Tick troubled_at_;
  Tick joined_at_;
};

}  // namespace hindsight
