// `changes` in the report: when the flag rate, or the rate of missed positives, changed.
#pragma once

#include "lib/report/exposition.h"
#include "lib/report/monitor_report.h"

namespace hindsight {

absl::Status AddChanges(MonitorReport& report);
Families ChangeFamilies();

}  // namespace hindsight
