#pragma once

#include <string>
#include <vector>

#include "daemon/files/event_file.h"

namespace hindsight {

// From the values of --predictions and --labels; the latter are FILE or SOURCE=FILE.
absl::StatusOr<std::vector<EventFile>> PlanEventFiles(const MonitorSettings& monitor,
                                                      const std::vector<std::string>& predictions,
                                                      const std::vector<std::string>& labels);

}  // namespace hindsight
