#pragma once

#include <span>

#include "lib/drift/window_drift.h"
#include "lib/report/writers/json_writer.h"

namespace hindsight {

enum class DriftDetail { kContributors, kEveryBin };

// The members `drift` and `drift_signals`.
void WriteDrift(std::span<const WindowDrift> windows, DriftDetail detail, JsonWriter& json);

}  // namespace hindsight
