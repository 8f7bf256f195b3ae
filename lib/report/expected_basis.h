#pragma once

#include "lib/report/report.h"

namespace hindsight {

// What a window's scores imply, once calibrated on the model's mature rows. It reads no fresh
// label.
absl::Status ExpectedBasis(Reading& reading, Draft& draft);

// Adds `estimated` less `expected`: a sign that scores no longer mean what they did.
absl::Status AddExpectedGaps(MonitorReport& report);
Families ExpectedFamilies();

}  // namespace hindsight
