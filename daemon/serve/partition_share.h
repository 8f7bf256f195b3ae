#pragma once

#include <cstdint>
#include <string_view>

#include "lib/base/text.h"

namespace hindsight {

// One of `count` shares that together hold each source partition once. By default, the whole.
struct PartitionShare {
  uint32_t index = 0;
  uint32_t count = 1;

  // Bookmarks are kept by share, so this must never change.
  bool Holds(std::string_view topic, int32_t partition) const {
    return (StableHash(topic) % count + partition) % count == index;
  }
};

}  // namespace hindsight
