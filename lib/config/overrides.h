#pragma once

#include <map>
#include <string>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

// Values from the command line for a stream's keys, such as `encoding`, spelled as in a config.
using ReadingOverrides = std::map<std::string, std::string>;

absl::Status OverrideReading(const ReadingOverrides& overrides, StreamSettings& stream);
// Of the predictions and every label source.
absl::Status OverrideReading(const ReadingOverrides& overrides, MonitorSettings& monitor);

}  // namespace hindsight
