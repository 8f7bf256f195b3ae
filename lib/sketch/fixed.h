// Sums that cancel and merge exactly, whatever the order of their terms.
#pragma once

#include <cmath>
#include <cstdint>

#include "lib/base/bytes.h"

namespace hindsight {

// 56 bits after the point, and totals up to 2e21.
using Fixed = Int128;
inline constexpr double kFixedOne = 0x1p56;

inline Fixed ToFixed(double value) {
  const double scaled = value * kFixedOne;
  // The processor converts to 64 bits in one instruction; 128 bits take a library call.
  return std::abs(scaled) < 0x1p63 ? static_cast<int64_t>(scaled) : static_cast<Fixed>(scaled);
}

inline double FromFixed(Fixed value) { return static_cast<double>(value) / kFixedOne; }

}  // namespace hindsight
