#pragma once

#include "lib/report/routes/route.h"

namespace hindsight {

// Adds `audit_plan` to a mature view of all rows that has a thin, assumed or audited side.
absl::Status PlanAudits(Reading& reading, Draft& draft);

extern const Route kAuditPlanRoute;

}  // namespace hindsight
