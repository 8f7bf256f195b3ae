// How a monitor's labels are coming in: feeds, delay curves, open cases and what is still to come.
#pragma once

#include "lib/report/views/monitor_report.h"

namespace hindsight {

absl::Status AddMaturation(MonitorReport& report);
Families MaturationFamilies();

}  // namespace hindsight
