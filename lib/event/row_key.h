#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "lib/base/bytes.h"

namespace hindsight {

// An id within one monitor, as a 128-bit hash. Ids themselves are never stored.
struct RowKey {
  uint64_t high = 0;
  uint64_t low = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
  friend auto operator<=>(const RowKey&, const RowKey&) = default;
  static void Members(auto& self, auto& archive) {
    archive(Verbatim{self.high}, Verbatim{self.low});
  }
};

// `monitor_seed` is the StableHash of the monitor's name.
RowKey MakeRowKey(uint64_t monitor_seed, std::string_view id);

}  // namespace hindsight
