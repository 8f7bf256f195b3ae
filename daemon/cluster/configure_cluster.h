#pragma once

#include <memory>
#include <string>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

// Has the running shards count every event that was decoded under the old monitors, then puts these
// in force. If it is cut short the shards wait, until it is run again with either config.
absl::StatusOr<std::string> ConfigureCluster(const std::shared_ptr<const Settings>& settings);

}  // namespace hindsight
