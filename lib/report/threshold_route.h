#pragma once

#include "lib/report/route.h"

namespace hindsight {

extern const Route kThresholdRoute;

}  // namespace hindsight
