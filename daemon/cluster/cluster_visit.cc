#include "daemon/cluster/cluster_visit.h"

#include "daemon/cluster/enter_cluster.h"

namespace hindsight {

absl::StatusOr<ClusterVisit> ClusterVisit::Begin(const std::shared_ptr<const Settings>& settings,
                                                 bool may_found) {
  ClusterVisit visit;
  ASSIGN_OR_RETURN(const MemoryBudget budget, DivideMemory(*settings, EventSource::kKafka));
  ASSIGN_OR_RETURN(visit.control, EnterCluster(*settings, may_found));
  ASSIGN_OR_RETURN(visit.folder, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const StateFolder state,
                   StateFolder::Open(visit.folder->path() / "mirror", budget));
  ASSIGN_OR_RETURN(visit.mirror, Mirror::Open(settings, state, budget.kafka_buffers));
  return visit;
}

}  // namespace hindsight
