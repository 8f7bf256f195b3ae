// A view's rows as the table that an analysis works on.
#pragma once

#include "lib/analysis/judging.h"
#include "lib/report/views/view.h"

namespace hindsight {

// The rows of a draft that has them. On `estimated`, with the delay's doubt in their variances.
Weighed WeighedOf(const Draft& draft);

// The view's weighed rows over `span`. FailedPrecondition where its basis has nothing to say.
absl::StatusOr<Weighed> WeighSpan(Reading& reading, const ViewKey& key, Span span);

// FailedPrecondition, with the reason, where a side is too thin for curves or calibration.
absl::Status RequireOutcomes(const Weighed& weighed);

}  // namespace hindsight
