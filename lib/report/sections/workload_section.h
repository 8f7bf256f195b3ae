// A view's `queue`: alerts, misses and money, and what a capacity catches.
#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

absl::Status AddWorkload(Reading& reading, Draft& draft);
Families WorkloadFamilies();

extern const Route kQueueRoute;

}  // namespace hindsight
