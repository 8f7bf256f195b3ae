#pragma once

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

// Fills in the rows of the monitor's reference, if that is a file. Errors are InvalidArgument.
absl::Status ReadReference(MonitorSettings& monitor);

}  // namespace hindsight
