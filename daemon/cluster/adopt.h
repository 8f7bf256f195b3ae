#pragma once

#include <memory>
#include <string>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

// Founds a cluster that goes on where the lone daemon of `state_dir` stopped, and says what it
// copied. No instance starts until that is done; if it is cut short, it can be run again.
absl::StatusOr<std::string> Adopt(const std::shared_ptr<const Settings>& settings);

}  // namespace hindsight
