#include "lib/maturity/side_correction.h"

#include <algorithm>
#include <functional>

#include "lib/maturity/corrections.h"

namespace hindsight {
namespace {

class SideCorrection {
 public:
  SideCorrection(Strata& strata, const LabelRules& rules, SideSummary& summary)
      : strata_(strata), rules_(rules), summary_(summary), side_(summary.side) {}

  void Apply(std::vector<double>& standing) {
    summary_.method = ChooseMethod();
    const Method method = summary_.method;
    if (method == Method::kAudit || method == Method::kReweighted) ForgetDoubtfulLabels();
    if (method != Method::kAssumed) ReadSilence();
    if (!standing.empty()) CountStanding(standing);
    if (method == Method::kAudit) ReweighByAudit(strata_, side_);
    if (method == Method::kReweighted) ReweighByBand(strata_, side_);
    summary_.effective_rows =
        Rows([](Stratum s) { return !s.weighted && s.outcome != Outcome::kNone; }).effective_rows();
  }

 private:
  using Method = SideSummary::Method;

  void CountStanding(std::vector<double>& standing) const {
    for (const auto& [key, column] : strata_.columns) {
      const Stratum s = column.stratum;
      const bool stands =
          summary_.method == Method::kAssumed ||
          (s.outcome != Outcome::kNone && (s.audited || summary_.method != Method::kAudit));
      if (s.side != side_ || s.weighted || !stands) continue;
      std::ranges::transform(column.buckets, standing, standing.begin(), std::plus());
    }
  }

  Count Rows(const auto& wanted) const {
    return CountWhere(strata_, [&](Stratum s) { return s.side == side_ && wanted(s); });
  }

  // Where silence would be negative but labels may have been lost, the labels left are mostly
  // positives, and cannot stand for the silent rows.
  bool Unreliable(Stratum s) const { return s.doubtful && rules_.SilenceIsNegative(s); }
  bool CanStandForOthers(Stratum s) const {
    return !s.weighted && rules_.OutcomeOf(s) != Outcome::kNone && !(lost_labels_ && Unreliable(s));
  }

  bool HasUsableAudit() const {
    const auto drawn = [](Stratum s) { return s.audited && !s.weighted; };
    if (Rows([&](Stratum s) { return drawn(s) && CanStandForOthers(s); }).total <= 0) return false;
    // Rows that are always reviewed stand only for themselves.
    const double stood_for = Rows([](Stratum s) { return s.weighted; }).total;
    return stood_for > Rows(drawn).total * (1 + 1e-9) ||
           Rows([](Stratum s) { return !s.audited; }).total <= 0;
  }

  Method ChooseMethod() {
    const auto silent = [](Stratum s) { return s.outcome == Outcome::kNone; };
    lost_labels_ = Rows([&](Stratum s) { return silent(s) && Unreliable(s); }).total > 0;
    if (Rows(silent).total <= 0) return Method::kCounted;
    if (rules_.audited(side_) && HasUsableAudit()) return Method::kAudit;
    if (rules_.assumed(side_)) return Method::kAssumed;
    if (Rows([&](Stratum s) { return rules_.OutcomeOf(s) == Outcome::kNone; }).total <= 0) {
      return Method::kCounted;
    }
    const bool any_example = Rows([&](Stratum s) { return CanStandForOthers(s); }).total > 0;
    summary_.thin |= !any_example && (lost_labels_ || summary_.count.rows >= kLeastThinRows);
    return any_example && !summary_.thin ? Method::kReweighted : Method::kUnknown;
  }

  void ResolveAll(const auto& wanted, Outcome outcome) {
    const auto mine = [&](Stratum s) { return s.side == side_ && !s.weighted && wanted(s); };
    for (const Stratum s : StrataWhere(strata_, mine)) strata_.Resolve(s, outcome, strata_.Rows(s));
  }
  void ForgetDoubtfulLabels() {
    if (lost_labels_) ResolveAll([&](Stratum s) { return Unreliable(s); }, Outcome::kNone);
  }
  void ReadSilence() {
    ResolveAll([&](Stratum s) { return rules_.OutcomeOf(s) == Outcome::kNegative; },
               Outcome::kNegative);
  }

  Strata& strata_;
  const LabelRules& rules_;
  SideSummary& summary_;
  uint16_t side_;
  bool lost_labels_ = false;
};

}  // namespace

void CorrectSide(Strata& strata, const LabelRules& rules, SideSummary& summary,
                 std::vector<double>& standing) {
  SideCorrection(strata, rules, summary).Apply(standing);
}

}  // namespace hindsight
