#include "lib/report/views/weighed_rows.h"

#include <vector>

#include "lib/base/text.h"

namespace hindsight {

Weighed WeighedOf(const Draft& draft) {
  Weighed weighed = *draft.weighed;
  const Estimate* precision = draft.view.Find("precision");
  const Estimate* recall = draft.view.Find("recall");
  if (draft.view.key.basis == Basis::kEstimated && precision != nullptr && recall != nullptr) {
    MatchIntervals(*precision, *recall, weighed.table);
  }
  return weighed;
}

absl::StatusOr<Weighed> WeighSpan(Reading& reading, const ViewKey& key, Span span) {
  std::vector<const Metric*> metrics;
  if (key.basis == Basis::kEstimated) metrics = {FindMetric("precision"), FindMetric("recall")};
  ASSIGN_OR_RETURN(const Draft draft, DraftView(reading, key, span, metrics));
  if (!draft.weighed) return absl::FailedPreconditionError(draft.refusal);
  return WeighedOf(draft);
}

absl::Status RequireOutcomes(const Weighed& weighed) {
  const std::string_view why = WhyUnknown(weighed);
  return why.empty() ? absl::OkStatus() : absl::FailedPreconditionError(ToAbsl(why));
}

}  // namespace hindsight
