#include "lib/sketch/score_scale.h"

#include <algorithm>
#include <limits>

namespace hindsight {

double ScoreScale::Score(uint64_t key) const {
  if (settings_.probability) {
    key = Orient(std::min(key, kOne));
    return key <= kHalf ? std::bit_cast<double>(key) : 1 - std::bit_cast<double>(kOne - key);
  }
  // The edge of a bucket may lie past the finite numbers.
  const uint64_t largest = Bits(std::numeric_limits<double>::max()) | kSign;
  key = std::clamp(Orient(key), ~largest, largest);
  return std::bit_cast<double>((key & kSign) != 0 ? key ^ kSign : ~key) + 0.0;
}

}  // namespace hindsight
