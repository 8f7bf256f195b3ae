#include "lib/report/counted_bases.h"

#include <fmt/format.h>

namespace hindsight {

absl::Status ObservedBasis(Reading& reading, Draft& draft) {
  draft.Take(WeighObserved(draft.rows->strata, reading.rules()));
  return absl::OkStatus();
}

absl::Status MatureBasis(Reading& reading, Draft& draft) {
  draft.Take(WeighMature(draft.rows->strata, reading.rules()));
  draft.view.completeness = 1;
  const Time earliest = reading.monitor().ledger().predictions.earliest;
  if (earliest < draft.view.span.to || earliest == kForever) return absl::OkStatus();
  const bool untimed = reading.settings().predictions.time.empty() && earliest == Time();
  const std::string reason = untimed ? "the rows carry no time"
                                     : fmt::format("no day has all its labels due until {}",
                                                   FormatTime(Floor(earliest, kDay) + kDay +
                                                              reading.settings().labels.horizon));
  for (Estimate& estimate : draft.view.estimates) estimate.reason = reason;
  return absl::OkStatus();
}

}  // namespace hindsight
