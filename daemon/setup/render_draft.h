#pragma once

#include <string>

#include "daemon/setup/draft.h"

namespace hindsight {

// The value of `predictions.fields.score`.
std::string ScoreFieldsText(const PredictionStream& stream);

// Where a draft, and `init` itself, find the schema registry's password.
inline constexpr const char* kRegistryPasswordVariable = "REGISTRY_PASSWORD";

// A commented config. `process` gives the keys above `monitors`.
std::string RenderDraft(const Settings& process, const MonitorDraft& draft);

}  // namespace hindsight
