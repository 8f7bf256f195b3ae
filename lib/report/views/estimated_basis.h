#pragma once

#include "lib/report/views/view.h"

namespace hindsight {

// What `mature` will say of a fresh window.
absl::Status EstimatedBasis(Reading& reading, Draft& draft);

}  // namespace hindsight
