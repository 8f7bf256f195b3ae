// Past these a record is rejected as `too_large`. docs/formats.md states them.
#pragma once

#include <cstddef>

namespace hindsight {

inline constexpr size_t kLargestRecord = size_t{8} << 20;
inline constexpr size_t kDeepestNesting = 100;
inline constexpr size_t kLongestId = 1024;
inline constexpr size_t kMostEventsInRecord = 100'000;

}  // namespace hindsight
