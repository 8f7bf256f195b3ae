#include "lib/report/parts.h"

#include "lib/report/audit_section.h"
#include "lib/report/caveats.h"
#include "lib/report/change_section.h"
#include "lib/report/cohort_routes.h"
#include "lib/report/counted_bases.h"
#include "lib/report/decisions.h"
#include "lib/report/drift_section.h"
#include "lib/report/estimated_basis.h"
#include "lib/report/expected_basis.h"
#include "lib/report/health_families.h"
#include "lib/report/maturation.h"
#include "lib/report/queue_section.h"
#include "lib/report/report_route.h"
#include "lib/report/scrape.h"
#include "lib/report/self_check.h"

namespace hindsight {

ViewStep BasisStep(Basis basis) {
  switch (basis) {
    case Basis::kObserved:
      return ObservedBasis;
    case Basis::kMature:
      return MatureBasis;
    case Basis::kEstimated:
      return EstimatedBasis;
    case Basis::kExpected:
      return ExpectedBasis;
  }
  return nullptr;
}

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
