#include "lib/report/parts.h"

#include "lib/report/audit_section.h"
#include "lib/report/calibration_section.h"
#include "lib/report/caveats.h"
#include "lib/report/change_section.h"
#include "lib/report/class_view.h"
#include "lib/report/cohort_routes.h"
#include "lib/report/comparison_section.h"
#include "lib/report/curve_routes.h"
#include "lib/report/drift_section.h"
#include "lib/report/expected_gap_section.h"
#include "lib/report/health_families.h"
#include "lib/report/maturation.h"
#include "lib/report/queue_section.h"
#include "lib/report/report_route.h"
#include "lib/report/scrape.h"
#include "lib/report/self_check.h"
#include "lib/report/slice_section.h"
#include "lib/report/threshold_route.h"
#include "lib/report/workload_section.h"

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
      WarnOfInput, AddMaturation, AddSelfCheck,   AddExpectedGaps,  AddDrift,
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
      {"The track record", SelfCheckFamilies()},
      {"The expected basis", ExpectedFamilies()},
      {"Drift", DriftFamilies()},
      {"Changes", ChangeFamilies()},
      {"The review queue", QueueFamilies()},
      {"Workload and money", WorkloadFamilies()},
      {"Champion and challenger", ComparisonFamilies()},
      {"Classes", ClassFamilies()},
      {"Events and settings", EventFamilies()},
      {"The daemon", kHealthFamilies},
  };
}

}  // namespace hindsight
