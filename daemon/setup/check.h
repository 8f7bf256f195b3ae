#pragma once

#include <ostream>

#include "daemon/setup/supply.h"

namespace hindsight {

// Tells how the monitor reads the supply's events, and what looks wrong. Likely mistakes are no
// failure; a stream of which nothing can be read is.
absl::Status CheckMonitor(const MonitorSettings& monitor, EventSupply& supply, std::ostream& out);

}  // namespace hindsight
