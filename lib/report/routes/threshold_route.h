#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

extern const Route kThresholdRoute;

}  // namespace hindsight
