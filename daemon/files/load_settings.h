#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

// Reads a config file, with its `${NAME}` and `${file:PATH}`. Relative paths in it resolve against
// its folder, but for `state_dir`. Every error is an InvalidArgument.
absl::StatusOr<Settings> LoadSettings(const std::string& path);

// The place of the monitor that `--monitor` names. With no name, that of the only one.
absl::StatusOr<size_t> ChooseMonitor(const Settings& settings, const std::string& name);

}  // namespace hindsight
