// Past these a record is rejected as `too_large`. docs/formats.md states them.
#pragma once

#include <cstddef>

namespace hindsight {

inline constexpr size_t kLargestRecord = size_t{8} << 20;
inline constexpr size_t kDeepestNesting = 100;
inline constexpr size_t kLongestId = 1024;
inline constexpr size_t kMostEventsInRecord = 100'000;
// Each prediction takes room for every feature, slice and class, whether it has them or not.
inline constexpr size_t kMostValuesInRecord = 1'000'000;

}  // namespace hindsight
