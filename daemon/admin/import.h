#pragma once

#include <string>

#include "daemon/files/replay.h"

namespace hindsight {

// Adds the plan's files to the state in its `state_dir`, wholly or not at all, and says what they
// held. Events that the state or the topics also have count once. Refuses days whose rows are
// counted but have expired, as it could not tell repeats there.
absl::StatusOr<std::string> Import(const ReplayPlan& plan);

}  // namespace hindsight
