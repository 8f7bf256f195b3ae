#include "lib/report/views/estimated_basis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/maturity/projection.h"
#include "lib/report/views/feeds.h"
#include "lib/report/views/nowcasts.h"

namespace hindsight {
namespace {

// The missed positives whose labels the weighing will use: on an audited side, the audit's.
GroupOutlook MissesThatCount(const Outlook& outlook, const LabelRules& rules) {
  GroupOutlook missed;
  for (const auto& [group, part] : outlook) {
    RowGroup drawn = group;
    drawn.audited = true;
    const bool stood_for = rules.audited(group.side) && !group.audited && outlook.contains(drawn);
    if (!group.flagged && !stood_for) missed.AddCounts(part);
  }
  return missed;
}

// Why figures that need the misses would be history alone, or less. Empty if they would not.
std::string WhyMissesAreHidden(const GroupOutlook& missed, const Delays& delays,
                               const Strata& strata, const LabelRules& rules) {
  const bool any_label = std::ranges::any_of(delays, [](const auto& entry) {
    const LabelKind& kind = entry.first;
    return kind.feed.side == kUnflaggedSide && (kind.OfMisses() || kind.audited);
  });
  const bool any_waiting = std::ranges::any_of(strata.columns, [&](const auto& entry) {
    const Stratum stratum = entry.second.stratum;
    return stratum.side == kUnflaggedSide && stratum.outcome == Outcome::kNone &&
           rules.SilenceIsNegative(stratum) && !rules.assumed(kUnflaggedSide);
  });
  if (any_waiting && !any_label)
    return "no missed positive has been reported, so their delay is unknown";
  if (MissesInSight(missed.positives_due, missed.positives.mean, missed.positives_come)) return {};
  return "under 10% of the missed positives are due, and fewer than 30 have come";
}

absl::Status NoteCurves(Reading& reading, const SeriesNowcast& series, View& view) {
  std::set<std::string> borrowed;
  bool stated = false;
  for (const auto& [kind, delay] : series.delays) {
    if (delay.origin == KindDelay::Origin::kBorrowed && kind.outcome == Outcome::kPositive) {
      borrowed.insert(fmt::format("{} on {}", SourceName(reading, kind.feed),
                                  reading.rules().SideName(kind.feed.side)));
    }
    stated |= delay.origin == KindDelay::Origin::kStated;
  }
  if (stated) view.notes.emplace_back("Assumes the delay stated in labels.delay.");
  if (!borrowed.empty()) {
    view.notes.push_back(
        fmt::format("Borrows the monitor's delay curve for {}.", fmt::join(borrowed, ", ")));
  }
  ASSIGN_OR_RETURN(const std::vector<FeedState>* feeds, FeedStates(reading));
  for (const FeedState& feed : *feeds) {
    if (feed.stalled) view.notes.push_back(DescribeStall(feed));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status EstimatedBasis(Reading& reading, Draft& draft) {
  View& view = draft.view;
  ASSIGN_OR_RETURN(Nowcasts* const nowcasts, Nowcasts::Of(reading, view.key.selection.class_index));
  if (!nowcasts->why_not().empty()) {
    draft.Refuse(nowcasts->why_not());
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const SeriesNowcast* series,
                   nowcasts->Series(view.key.selection, {&view.span, 1}));
  const Outlook& outlook = *series->Find(view.span);
  const Strata& strata = draft.rows->strata;
  const GroupOutlook missed = MissesThatCount(outlook, reading.rules());
  const double in_the_end = missed.positives_due + missed.positives.mean;
  if (in_the_end > 0) view.completeness = missed.positives_due / in_the_end;

  // The delay curves rest on the rows of a whole horizon.
  std::string hidden = nowcasts->WhyMissesAreLost(
      std::min(view.span.from, reading.monitor().as_of() - reading.settings().labels.horizon));
  if (hidden.empty()) hidden = WhyMissesAreHidden(missed, series->delays, strata, reading.rules());
  const Projection projection(strata, reading.rules(), outlook, nowcasts->Widening(view.span));
  if (hidden.empty()) {
    draft.Take(projection.Weigh());
  } else {
    draft.TakeWithoutMisses(projection.Weigh(), hidden);
  }
  projection.Widen(view.metrics, view.estimates);
  return NoteCurves(reading, *series, view);
}

}  // namespace hindsight
