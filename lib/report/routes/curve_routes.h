// Endpoints that read a view's table at other cut-offs and prevalences.
#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

extern const Route kCurvesRoute;
extern const Route kPrevalenceRoute;

}  // namespace hindsight
