#pragma once

#include <cstdint>
#include <string_view>

#include "lib/base/bytes.h"

namespace hindsight {

// How every encoded record begins, so that a store can expire it without knowing the rest.
struct Stamp {
  uint32_t monitor = 0;
  Time newest = kNever;  // Of its events.

  static void Members(auto& self, auto& archive) { archive(self.monitor, self.newest); }
};

inline Stamp StampOf(std::string_view record) {
  Stamp stamp;
  ByteReader reader(record);
  reader(stamp);
  return stamp;
}

}  // namespace hindsight
