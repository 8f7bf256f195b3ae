// What the alerts need to know of the review queue and the windows. It is only scraped.
#pragma once

#include "lib/report/views/monitor_report.h"
#include "lib/report/writers/exposition.h"

namespace hindsight {

absl::Status AddQueueLoad(MonitorReport& report);
Families QueueLoadFamilies();

}  // namespace hindsight
