#pragma once

#include "daemon/serve/work.h"

namespace hindsight {

// Reads every partition into one engine, whose state is in `state_dir` alone.
absl::StatusOr<std::unique_ptr<Work>> OpenLoneWork(Station& station);

}  // namespace hindsight
