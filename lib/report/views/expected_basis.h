#pragma once

#include "lib/report/views/view.h"

namespace hindsight {

// What a window's scores imply, once calibrated on the model's mature rows. It reads no fresh
// label.
absl::Status ExpectedBasis(Reading& reading, Draft& draft);

}  // namespace hindsight
