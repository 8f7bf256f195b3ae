#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

extern const Route kReportRoute;
extern const Route kMonitorsRoute;

}  // namespace hindsight
