#include "lib/event/row_key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hindsight {

RowKey MakeRowKey(uint64_t monitor_seed, std::string_view id) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(id.data(), id.size(), monitor_seed);
  return {hash.high64, hash.low64};
}

}  // namespace hindsight
