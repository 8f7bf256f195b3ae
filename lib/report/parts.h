// The lists of what a report is made of. A new section or endpoint is a line in parts.cc.
#pragma once

#include <string_view>
#include <vector>

#include "lib/report/routes/route.h"
#include "lib/report/views/monitor_report.h"

namespace hindsight {

struct FamilyGroup {
  std::string_view title;
  Families families;
};

// Run in order on each view, after its basis.
std::vector<ViewStep> ViewSteps();
// Run in order on each monitor's report, unless its scope wants no sections.
std::vector<ReportStep> ReportSteps();
std::vector<const Route*> Routes();
// Every family but those of the catalogue's metrics.
std::vector<FamilyGroup> FamilyGroups();

}  // namespace hindsight
