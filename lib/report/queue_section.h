// What the alerts need to know of the review queue and the windows. It is only scraped.
#pragma once

#include "lib/report/exposition.h"
#include "lib/report/monitor_report.h"

namespace hindsight {

absl::Status AddQueueLoad(MonitorReport& report);
Families QueueFamilies();

}  // namespace hindsight
