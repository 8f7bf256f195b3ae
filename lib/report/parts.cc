#include "lib/report/parts.h"

#include "lib/report/health_families.h"
#include "lib/report/multiclass_view.h"
#include "lib/report/report_route.h"
#include "lib/report/routes/cohort_routes.h"
#include "lib/report/routes/curve_routes.h"
#include "lib/report/routes/threshold_route.h"
#include "lib/report/scrape.h"
#include "lib/report/sections/audit_section.h"
#include "lib/report/sections/calibration_section.h"
#include "lib/report/sections/caveats.h"
#include "lib/report/sections/change_section.h"
#include "lib/report/sections/comparison_section.h"
#include "lib/report/sections/drift_section.h"
#include "lib/report/sections/expected_gap_section.h"
#include "lib/report/sections/maturation_section.h"
#include "lib/report/sections/queue_load_section.h"
#include "lib/report/sections/slice_section.h"
#include "lib/report/sections/track_record_section.h"
#include "lib/report/sections/workload_section.h"

namespace hindsight {

std::vector<ViewStep> ViewSteps() {
  return {
      NoteCaveats,
      PlanAudits,
      AddWorkload,
      AddCalibration,
  };
}

std::vector<ReportStep> ReportSteps() {
  return {
      WarnOfInput, AddMaturation, AddTrackRecord, AddExpectedGaps,  AddDrift,
      AddChanges,  AddQueueLoad,  AddComparisons, AddSliceAnalysis, WarnOfDirection,
  };
}

std::vector<const Route*> Routes() {
  return {
      &kReportRoute,      &kMonitorsRoute,  &kByDateRoute,     &kTriangleRoute,  &kTrackRecordRoute,
      &DriftRoute(),      &kAuditPlanRoute, &kCurvesRoute,     &kThresholdRoute, &kQueueRoute,
      &kCalibrationRoute, &kSlicesRoute,    &kPrevalenceRoute,
  };
}

std::vector<FamilyGroup> FamilyGroups() {
  return {
      {"Views", ViewFamilies()},
      {"Labels", MaturationFamilies()},
      {"The track record", TrackRecordFamilies()},
      {"The expected basis", ExpectedFamilies()},
      {"Drift", DriftFamilies()},
      {"Changes", ChangeFamilies()},
      {"The review queue", QueueLoadFamilies()},
      {"Workload and money", WorkloadFamilies()},
      {"Champion and challenger", ComparisonFamilies()},
      {"Classes", ClassFamilies()},
      {"Events and settings", EventFamilies()},
      {"The daemon", kHealthFamilies},
  };
}

}  // namespace hindsight
