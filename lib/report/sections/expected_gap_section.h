#pragma once

#include "lib/report/views/monitor_report.h"

namespace hindsight {

// Adds `estimated` less `expected`: a sign that scores no longer mean what they did.
absl::Status AddExpectedGaps(MonitorReport& report);

Families ExpectedFamilies();

}  // namespace hindsight
