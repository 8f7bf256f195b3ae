// A view's `calibration`, and on request the maps that would repair it.
#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

absl::Status AddCalibration(Reading& reading, Draft& draft);

extern const Route kCalibrationRoute;

}  // namespace hindsight
