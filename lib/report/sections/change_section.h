// `changes` in the report: when the flag rate, or the rate of missed positives, changed.
#pragma once

#include "lib/report/views/monitor_report.h"
#include "lib/report/writers/exposition.h"

namespace hindsight {

absl::Status AddChanges(MonitorReport& report);
Families ChangeFamilies();

}  // namespace hindsight
