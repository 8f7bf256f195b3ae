// `slice_analysis`: weak values, gaps, shifts of the mix, and pooling.
#pragma once

#include "lib/report/routes/route.h"
#include "lib/report/views/monitor_report.h"

namespace hindsight {

absl::Status AddSliceAnalysis(MonitorReport& report);

extern const Route kSlicesRoute;

}  // namespace hindsight
