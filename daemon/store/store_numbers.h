// The stores that a state folder may hold.
#pragma once

#include <cstdint>

namespace hindsight {

inline constexpr uint16_t kLoneStore = 0;
inline constexpr uint16_t kFirstShardStore = 0x100;  // A cluster's shards follow in order.
inline constexpr uint16_t kIdentityStore = 0xfffd;   // Which instance of which cluster this is.
inline constexpr uint16_t kMirrorStore = 0xfffe;     // What every shard has published.
inline constexpr uint16_t kAsideStore = 0xffff;      // An import's rows that are too old to keep.

// Only those that do take a share of the memory for filters.
constexpr bool HoldsRows(uint16_t store) {
  return store != kIdentityStore && store != kMirrorStore;
}

}  // namespace hindsight
