// Replay with no config, of files whose rows hold both a score and a label.
#pragma once

#include <string>
#include <vector>

#include "daemon/files/replay.h"
#include "daemon/setup/draft.h"

namespace hindsight {

struct TablePlan {
  ReplayPlan plan;
  std::string assumptions;  // Lines for the user.
};

absl::StatusOr<TablePlan> PlanScoredTable(const std::vector<std::string>& files,
                                          const DraftHints& hints, std::optional<Time> as_of);

}  // namespace hindsight
