#include "daemon/cluster/configure_cluster.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "daemon/cluster/cluster_visit.h"

namespace hindsight {
namespace {

// Whether every shard has drained under these terms. Fails if one is not there to do so.
absl::StatusOr<bool> AllDrained(const Mirror& mirror, const Terms& terms) {
  bool all = true;
  for (size_t shard = 0; shard < terms.shards; ++shard) {
    const std::optional<ShardStatus>& status = mirror.status(shard);
    if (status && status->drained == terms.serial) continue;
    all = false;
    if (ClusterVisit::IsRunning(status)) continue;
    return absl::FailedPreconditionError(fmt::format(
        "shard {} is not running, and may have events to count under the old config. Nothing has "
        "changed: start the instances on the old config, and try again",
        shard));
  }
  return all;
}

absl::Status AwaitDrain(Mirror& mirror, const Terms& terms) {
  spdlog::info("waiting for the shards to count the events on their way");
  while (true) {
    ASSIGN_OR_RETURN(const bool drained, AllDrained(mirror, terms));
    if (drained) return absl::OkStatus();
    RETURN_IF_ERROR(mirror.Read(kSecond));
  }
}

}  // namespace

absl::StatusOr<std::string> ConfigureCluster(const std::shared_ptr<const Settings>& settings) {
  using enum Terms::Phase;
  ASSIGN_OR_RETURN(const ClusterVisit visit, ClusterVisit::Begin(settings, /*may_found=*/false));
  const Terms old = visit.control->charter()->terms;
  if (old.Admit(*settings).ok()) {
    if (old.phase == kDraining) RETURN_IF_ERROR(visit.control->Enact(old.Next(kRunning)));
    return "this config is in force already";
  }
  RETURN_IF_ERROR(visit.mirror->ReadThrough());
  // Opening a shard's books under the new settings refuses a change that cannot be honoured.
  for (size_t shard = 0; shard < old.shards; ++shard)
    RETURN_IF_ERROR(visit.mirror->SnapshotOf(shard, kNever).status());

  const Terms draining = old.Next(kDraining);
  RETURN_IF_ERROR(visit.control->Enact(draining));
  const absl::Status drained = AwaitDrain(*visit.mirror, draining);
  RETURN_IF_ERROR(visit.control->Enact(drained.ok() ? draining.Next(kRunning, *settings)
                                                    : draining.Next(kRunning)));
  RETURN_IF_ERROR(drained);
  return "this config is now in force; each instance reads its file again, and stops if that "
         "differs";
}

}  // namespace hindsight
