#pragma once

#include <string>

#include "lib/base/status.h"

namespace hindsight {

// The real daemon on an embedded broker, fed simulated history and then live events, until it is
// told to stop. Its state is in a temporary folder that goes with it.
absl::Status RunDemo(const std::string& listen);

}  // namespace hindsight
