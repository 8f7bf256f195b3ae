#include "lib/maturity/label_rules.h"

#include <algorithm>
#include <map>
#include <utility>

#include "lib/base/text.h"

namespace hindsight {
namespace {

// Only the latest mature rows say who gets labelled, as that changes over the years.
constexpr Duration kJudgedPeriod = 30 * kDay;

bool Lopsided(const SideCounts& counts, size_t side) {
  return std::ranges::any_of(
      counts, [&](const SideCount& other) { return counts[side].share() < other.share() / 2; });
}

void AddCounts(SideCounts& sum, const SideCounts& more) {
  for (size_t side = 0; side < kSideCount; ++side) {
    sum[side].rows += more[side].rows;
    sum[side].with_outcome += more[side].with_outcome;
  }
}

// Rows whose labels may have been lost say nothing of who gets one.
absl::StatusOr<std::map<Time, SideCounts>> CountByDay(const MonitorSnapshot& monitor,
                                                      const LabelRules& rules, Span span) {
  std::map<Time, SideCounts> days;
  const auto count = [&](Span pane, const Tally& tally) {
    tally.sums.VisitRows([&](Stratum stratum, double rows) {
      if (!stratum.doubtful) rules.Count(stratum, rows, days[Floor(pane.from, kDay)]);
    });
  };
  RETURN_IF_ERROR(monitor.Visit({.model = std::string(kActingName)}, span, count));
  return days;
}

absl::StatusOr<SideSet> FindThinSides(const MonitorSnapshot& monitor, const LabelRules& rules) {
  const Time due = monitor.DueBefore();
  ASSIGN_OR_RETURN(auto days, CountByDay(monitor, rules, {due - kJudgedPeriod, due}));
  SideCounts counts;
  for (const auto& [day, of_day] : days) AddCounts(counts, of_day);

  SideSet thin = ThinSides(counts);
  SideSet open;  // Too few rows to tell, so far.
  for (size_t side = 0; side < monitor.ledger().sides.size(); ++side) {
    open[side] = !thin[side] && (counts[side].rows == 0 || Lopsided(counts, side));
  }
  // Older mature rows are judged together, and then the others from the oldest day on.
  for (const Span span : {Span{kNever, due - kJudgedPeriod}, Span{due, kForever}}) {
    if (open.none()) break;
    ASSIGN_OR_RETURN(days, CountByDay(monitor, rules, span));
    for (const auto& [day, of_day] : days) {
      AddCounts(counts, of_day);
      const bool more_are_mature = day < due && day != days.rbegin()->first;
      if (more_are_mature) continue;
      const auto sides_seen = std::ranges::count_if(counts, &SideCount::rows);
      for (size_t side = 0; side < kSideCount; ++side) {
        if (!open[side] || counts[side].rows < kLeastThinRows || sides_seen < 2) continue;
        thin[side] = Lopsided(counts, side);
        open[side] = false;
      }
    }
  }
  return thin;
}

}  // namespace

SideSet ThinSides(const SideCounts& counts) {
  SideSet thin;
  for (size_t side = 0; side < kSideCount; ++side) {
    thin[side] = counts[side].rows >= kLeastThinRows && Lopsided(counts, side);
  }
  return thin;
}

LabelRules::LabelRules(const MonitorSettings& settings, std::vector<std::string> sides,
                       SideSet thin)
    : settings_(&settings), sides_(std::move(sides)), thin_(thin) {
  const LabelSettings& labels = settings.labels;
  sides_.resize(kSideCount);
  for (uint16_t side = 0; side < kSideCount; ++side) {
    const std::string& name = sides_[side];
    // `flagged` in the config stands for every action.
    const std::string family(side == kUnflaggedSide ? kUnflaggedName : kFlaggedName);
    for (const std::string& key : {family, name}) {
      if (std::ranges::count(labels.audit, key) > 0) audited_[side] = true;
      if (labels.assume.contains(key)) assumed_[side] = labels.assume.at(key);
    }
    const auto own = labels.silence.by_action.find(name);
    const Silence held = own == labels.silence.by_action.end() ? labels.silence.held : own->second;
    negative_when_held_[side] = held == Silence::kNegative;
    split_silence_ |= !name.empty() && held != labels.silence.passed;
  }
}

absl::StatusOr<LabelRules> LabelRules::Of(const MonitorSnapshot& monitor) {
  LabelRules rules(monitor.settings(), monitor.ledger().sides);
  ASSIGN_OR_RETURN(rules.thin_, FindThinSides(monitor, rules));
  return rules;
}

const std::string& LabelRules::SideName(uint16_t side) const { return sides_[side]; }

bool LabelRules::InPopulation(Stratum stratum) const {
  return !settings_->only_passed || !stratum.held;
}

bool LabelRules::IsJudged(Stratum stratum) const {
  return InPopulation(stratum) && stratum.outcome != Outcome::kExcluded;
}

bool LabelRules::SilenceIsNegative(Stratum stratum) const {
  const bool awaits_verdict =
      stratum.audited && stratum.side == kUnflaggedSide && audited_[kUnflaggedSide];
  if (awaits_verdict) return false;
  if (stratum.held) return negative_when_held_[stratum.side];
  return settings_->labels.silence.passed == Silence::kNegative;
}

Outcome LabelRules::OutcomeOf(Stratum stratum) const {
  if (stratum.outcome != Outcome::kNone) return stratum.outcome;
  const bool negative = SilenceIsNegative(stratum) && !stratum.doubtful && !NeedsActing(stratum);
  return negative ? Outcome::kNegative : Outcome::kNone;
}

bool LabelRules::NeedsActing(Stratum stratum) const {
  if (stratum.role != Role::kUnknown) return false;
  return settings_->only_passed || (split_silence_ && stratum.outcome == Outcome::kNone);
}

void LabelRules::Count(Stratum stratum, double rows, SideCounts& counts) const {
  if (stratum.weighted || !IsJudged(stratum)) return;
  counts[stratum.side].rows += rows;
  if (OutcomeOf(stratum) != Outcome::kNone) counts[stratum.side].with_outcome += rows;
}

}  // namespace hindsight
