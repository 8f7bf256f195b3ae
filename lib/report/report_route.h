#pragma once

#include "lib/report/route.h"

namespace hindsight {

extern const Route kReportRoute;
extern const Route kMonitorsRoute;

}  // namespace hindsight
