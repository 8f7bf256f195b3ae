#include "lib/report/views/expected_basis.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/maturity/expectation.h"
#include "lib/report/views/nowcasts.h"

namespace hindsight {
namespace {

struct Learned {
  absl::StatusOr<ScoreMeaning> meaning;
};

// From the latest mature rows: a quarter's, or as far back as it takes to have enough of each
// class.
absl::StatusOr<Learned> LearnFromMatureRows(Reading& reading, const Selection& model) {
  constexpr double kEnoughRows = 1000;

  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading, model.class_index));
  const Time to = std::min(reading.monitor().DueBefore(), Floor(nowcasts->held_back_from(), kDay));
  if (const std::string lost = nowcasts->WhyMissesAreLost(to - kDay); !lost.empty()) {
    return Learned{absl::FailedPreconditionError(lost)};
  }
  absl::StatusOr<ScoreMeaning> meaning;
  for (const Time from : {to - 90 * kDay, to - 365 * kDay, kNever}) {
    const Span span = {std::max(from, nowcasts->reported_from()), to};
    ASSIGN_OR_RETURN(const Tally tally, reading.monitor().Read(model, span));
    meaning = ScoreMeaning::Learn(Strata::Of(tally, reading.settings()), reading.rules());
    if (meaning.ok() && meaning->rows_of_rarer_class() >= kEnoughRows) break;
    if (from <= reading.monitor().ledger().predictions.earliest) break;
  }
  return Learned{std::move(meaning)};
}

}  // namespace

absl::Status ExpectedBasis(Reading& reading, Draft& draft) {
  Selection model = draft.view.key.selection;
  model.slice.reset();
  ASSIGN_OR_RETURN(const Learned* learned,
                   reading.Shared<Learned>(fmt::format("{} {}", model.class_index, model.model),
                                           [&] { return LearnFromMatureRows(reading, model); }));
  if (!learned->meaning.ok()) {
    draft.Refuse(std::string(learned->meaning.status().message()));
    return absl::OkStatus();
  }
  draft.Take(learned->meaning->Expect(draft.rows->strata, reading.rules()));
  View& view = draft.view;
  for (size_t i = 0; i < view.metrics.size(); ++i) {
    if (view.metrics[i]->key != "value_recall") continue;
    view.estimates[i] = Estimate::Undefined("scores do not say which amounts are positive");
  }
  return absl::OkStatus();
}

}  // namespace hindsight
