// `comparisons`: each pair of models, on the ids that both scored.
#pragma once

#include "lib/report/views/monitor_report.h"

namespace hindsight {

absl::Status AddComparisons(MonitorReport& report);
Families ComparisonFamilies();

}  // namespace hindsight
