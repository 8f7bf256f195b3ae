#include "lib/report/views/counted_bases.h"

#include <fmt/format.h>

#include "lib/report/views/estimated_basis.h"
#include "lib/report/views/nowcasts.h"
#include "lib/report/writers/wording.h"

namespace hindsight {

absl::Status ObservedBasis(Reading& reading, Draft& draft) {
  draft.Take(WeighObserved(draft.rows->strata, reading.rules()));
  return absl::OkStatus();
}

absl::Status MatureBasis(Reading& reading, Draft& draft) {
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts,
                   Nowcasts::Of(reading, draft.view.key.selection.class_index));
  if (draft.view.span.to > nowcasts->held_back_from() && nowcasts->why_not().empty()) {
    return EstimatedBasis(reading, draft);
  }
  Weighed weighed = WeighMature(draft.rows->strata, reading.rules());
  if (const std::string lost = nowcasts->WhyMissesAreLost(draft.view.span.from); lost.empty()) {
    draft.Take(std::move(weighed));
    draft.view.completeness = 1;
  } else {
    draft.TakeWithoutMisses(std::move(weighed), lost);
  }
  const Time earliest = reading.monitor().ledger().predictions.earliest;
  if (earliest < draft.view.span.to || earliest == kForever) return absl::OkStatus();

  const std::string reason = IsUntimed(reading.monitor())
                                 ? "the rows carry no time"
                                 : fmt::format("no day has all its labels due until {}",
                                               FormatTime(Floor(earliest, kDay) + kDay +
                                                          reading.settings().labels.horizon));
  for (Estimate& estimate : draft.view.estimates) estimate.reason = reason;
  return absl::OkStatus();
}

}  // namespace hindsight
