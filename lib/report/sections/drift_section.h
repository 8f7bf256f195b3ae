// Drift in the report: `drift`, `drift_signals`, their families and their endpoint.
#pragma once

#include "lib/report/routes/route.h"
#include "lib/report/views/monitor_report.h"
#include "lib/report/writers/exposition.h"

namespace hindsight {

absl::Status AddDrift(MonitorReport& report);
Families DriftFamilies();
const Route& DriftRoute();

}  // namespace hindsight
