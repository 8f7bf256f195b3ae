// `slice_analysis`: weak values, gaps, shifts of the mix, and pooling.
#pragma once

#include "lib/report/monitor_report.h"
#include "lib/report/route.h"

namespace hindsight {

absl::Status AddSliceAnalysis(MonitorReport& report);

extern const Route kSlicesRoute;

}  // namespace hindsight
