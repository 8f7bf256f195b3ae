#include "lib/report/sections/audit_section.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "lib/maturity/audit_plan.h"

namespace hindsight {
namespace {

constexpr std::array kPlannedWidths = {0.05, 0.1, 0.2};

struct PlannedAudit {
  std::string side;
  double width = 0;
  std::optional<double> rate;
};

class AuditSection : public Section {
 public:
  explicit AuditSection(std::vector<PlannedAudit> audits) : audits_(std::move(audits)) {}

  void WriteJson(JsonWriter& json) const override {
    json.Objects("audit_plan", audits_, [&](const PlannedAudit& audit) {
      json.Field("side", audit.side);
      json.Field("width", audit.width);
      json.Field("rate", audit.rate);
      if (!audit.rate) json.Field("reason", "the window has too few rows for this width");
    });
  }

 private:
  std::vector<PlannedAudit> audits_;
};

absl::Status AnswerAuditPlan(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const std::optional<double> asked, request.Fraction("width"));
  const double width = asked.value_or(0.1);

  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  ASSIGN_OR_RETURN(const Draft draft, request.Drafted(*reading));
  std::vector<PlannedAudit> audits;
  for (const SideSummary& side : draft.weighed->sides) {
    audits.push_back(
        {reading->rules().SideName(side.side), width, AuditRateFor(*draft.weighed, side, width)});
  }
  AuditSection(std::move(audits)).WriteJson(json);
  return absl::OkStatus();
}

constexpr std::array kAuditPlanParameters = {
    Parameter{"width", "The wanted width of recall's interval; 0.1 by default.", true}};

}  // namespace

absl::Status PlanAudits(Reading& reading, Draft& draft) {
  const ViewKey& key = draft.view.key;
  if (key.basis != Basis::kMature || key.selection.slice || !draft.weighed) return absl::OkStatus();
  std::vector<PlannedAudit> audits;
  for (const SideSummary& side : draft.weighed->sides) {
    const bool unknown = side.thin && side.method == SideSummary::Method::kUnknown;
    if (!unknown && side.method != SideSummary::Method::kAssumed &&
        side.method != SideSummary::Method::kAudit) {
      continue;
    }
    bool said = !unknown;
    for (const double width : kPlannedWidths) {
      const PlannedAudit& audit = audits.emplace_back(PlannedAudit{
          reading.rules().SideName(side.side), width, AuditRateFor(*draft.weighed, side, width)});
      if (!audit.rate || width < 0.1 || std::exchange(said, true)) continue;
      draft.view.notes.push_back(fmt::format(
          "A random audit of {:.3g}% of the side {} would give recall an interval {} wide.",
          100 * *audit.rate, audit.side, width));
    }
  }
  if (!audits.empty()) draft.view.sections.push_back(std::make_shared<AuditSection>(audits));
  return absl::OkStatus();
}

const Route kAuditPlanRoute{
    "/api/v1/audit-plan",
    "For each side, the share to audit at random for a wanted width of recall's interval.",
    AnswerAuditPlan, kAuditPlanParameters};

}  // namespace hindsight
