// Drift in the report: `drift`, `drift_signals`, their families and their endpoint.
#pragma once

#include "lib/report/exposition.h"
#include "lib/report/monitor_report.h"
#include "lib/report/route.h"

namespace hindsight {

absl::Status AddDrift(MonitorReport& report);
Families DriftFamilies();
const Route& DriftRoute();

}  // namespace hindsight
