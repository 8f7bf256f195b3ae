// Whose a state folder is.
#pragma once

#include <cstdint>
#include <string_view>

#include "daemon/cluster/charter.h"
#include "daemon/store/state_folder.h"
#include "lib/base/bytes.h"

namespace hindsight {

// It is kept in kIdentityStore.
struct Identity {
  static constexpr std::string_view kName = "k/identity";

  uint64_t cluster = 0;   // Terms::cluster, or 0 until the folder has joined one.
  uint64_t instance = 0;  // Its name in the group, so a restart gets back the shards on its disk.

  // Saves a new one where there is none. Refuses another cluster, in whose topics the folder's
  // offsets mean nothing.
  absl::Status Bind(Store& store, const Terms& terms, const Settings& settings);

  static void Members(auto& self, auto& archive) { archive(self.cluster, self.instance); }
};

// A daemon of one kind would start from nothing beside the other kind's state.
absl::Status RefuseLoneState(const StateFolder& folder, const Settings& settings);
// A folder that cannot be read is left for its opening to name.
absl::Status RefuseClusterState(const Settings& settings);

}  // namespace hindsight
