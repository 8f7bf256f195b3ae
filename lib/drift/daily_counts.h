// The series that the change detector watches.
#pragma once

#include <string>
#include <vector>

#include "lib/drift/change_detector.h"
#include "lib/engine/snapshot.h"
#include "lib/maturity/delays.h"

namespace hindsight {

inline constexpr Duration kChangeLookback = 180 * kDay;

// Flagged rows among all, for each whole UTC day with rows. Part of a day would pass its time of
// day off as a change.
absl::StatusOr<std::vector<DailyCount>> FlaggedByDay(const MonitorSnapshot& monitor,
                                                     const std::string& model);

// Positives found so far among each day's unflagged rows. A day's rows count in proportion to the
// labels that are due, so that slow, batched or stalled labels are no change.
std::vector<DailyCount> MissedByDay(const History& history, const Delays& delays, Time as_of);

}  // namespace hindsight
