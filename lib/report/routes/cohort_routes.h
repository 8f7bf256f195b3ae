// Endpoints that go by the day of the prediction.
#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

extern const Route kTriangleRoute;
extern const Route kByDateRoute;

}  // namespace hindsight
