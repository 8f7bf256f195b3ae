#pragma once

#include <cstdint>
#include <string_view>

#include "lib/base/bytes.h"

namespace hindsight {

// Whose a state folder is. It is kept in kIdentityStore.
struct Identity {
  static constexpr std::string_view kName = "k/identity";

  uint64_t cluster = 0;   // Terms::cluster, or 0 until the folder has joined one.
  uint64_t instance = 0;  // Its name in the group, so a restart gets back the shards on its disk.

  static void Members(auto& self, auto& archive) { archive(self.cluster, self.instance); }
};

}  // namespace hindsight
