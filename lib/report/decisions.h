// The parts of a report, and the endpoints, that decisions are made from.
#pragma once

#include "lib/report/report.h"
#include "lib/report/route.h"

namespace hindsight {

// To the views of all rows.
absl::Status AddWorkload(Reading& reading, Draft& draft);
absl::Status AddCalibration(Reading& reading, Draft& draft);

absl::Status AddComparisons(MonitorReport& report);
absl::Status AddSliceAnalysis(MonitorReport& report);
absl::Status WarnOfDirection(MonitorReport& report);

// One draft for each class, joined.
absl::StatusOr<View> BuildMulticlassView(Reading& reading, const ViewKey& key, Span span,
                                         std::span<const Metric* const> metrics);

Families WorkloadFamilies();
Families ComparisonFamilies();
Families ClassFamilies();

extern const Route kCurvesRoute;
extern const Route kThresholdRoute;
extern const Route kQueueRoute;
extern const Route kCalibrationRoute;
extern const Route kSlicesRoute;
extern const Route kPrevalenceRoute;

}  // namespace hindsight
