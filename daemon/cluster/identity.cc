#include "daemon/cluster/identity.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/cluster/failures.h"
#include "daemon/serve/named_value.h"
#include "daemon/store/disk_store.h"
#include "daemon/store/generation.h"
#include "daemon/store/store_numbers.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

absl::StatusOr<bool> HoldsMonitors(Store& store) {
  ASSIGN_OR_RETURN(const auto engine, Engine::Open({}, store));
  return !engine->ledgers().empty();
}

}  // namespace

absl::Status Identity::Bind(Store& store, const Terms& terms, const Settings& settings) {
  if (cluster == terms.cluster) return absl::OkStatus();
  if (cluster != 0) {
    return absl::FailedPreconditionError(fmt::format(
        "the state in {} belongs to another cluster than '{}' at {}: correct the config, "
        "or use an empty state_dir",
        settings.state_dir, settings.kafka.group, settings.kafka.brokers));
  }
  *this = {terms.cluster, RandomId()};
  return CommitLocally(store, {ChangeOf(*this)});
}

absl::Status RefuseLoneState(const StateFolder& folder, const Settings& settings) {
  ASSIGN_OR_RETURN(const auto store, folder.OpenStore(kLoneStore));
  ASSIGN_OR_RETURN(const bool lone, HoldsMonitors(*store));
  if (!lone) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "{} holds a lone instance's state, which the cluster would not count. Bring it in "
      "with `hindsight cluster adopt`, or use an empty state_dir",
      settings.state_dir));
}

absl::Status RefuseClusterState(const Settings& settings) {
  const auto database = Database::OpenToRead(settings.state_dir);
  if (!database.ok()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<uint16_t> stores, ListShards(**database));
  if (std::ranges::count(stores, kMirrorStore) == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto store, OpenDiskStore(*database, kLoneStore));
  ASSIGN_OR_RETURN(const bool lone, HoldsMonitors(*store));
  if (lone) return absl::OkStatus();  // Adopted less than an hour ago, and still whole.
  return absl::FailedPreconditionError(fmt::format(
      "{} holds a cluster's state, which a lone daemon would not count. Put `cluster: true` back, "
      "or use an empty state_dir",
      settings.state_dir));
}

}  // namespace hindsight
