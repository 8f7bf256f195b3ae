// The series that the change detector watches.
#pragma once

#include <string>
#include <vector>

#include "lib/drift/change_detector.h"
#include "lib/engine/snapshot.h"

namespace hindsight {

inline constexpr Duration kChangeLookback = 180 * kDay;

// Flagged rows among all, for each whole UTC day with rows. Part of a day would pass its time of
// day off as a change.
absl::StatusOr<std::vector<DailyCount>> FlaggedByDay(const MonitorSnapshot& monitor,
                                                     const std::string& model);

}  // namespace hindsight
