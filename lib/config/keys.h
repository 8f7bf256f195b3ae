// Every key of a config, declared once.
#pragma once

#include <vector>

#include "lib/config/settings.h"
#include "lib/config/shape.h"

namespace hindsight {

std::vector<ConfigKey> ReadingKeys(StreamSettings& stream);
Shape PredictionsShape(PredictionStream& stream);
// What `labels` passes on to its sources, and each may override.
std::vector<ConfigKey> LabelSourceKeys(LabelSource& source);
Shape MonitorShape(MonitorSettings& monitor);
Shape SettingsShape(Settings& settings);

// Checks the keys that depend on one another, and fills in what follows from them.
absl::Status FinishMonitor(const ConfigNode& node, MonitorSettings& monitor);

}  // namespace hindsight
