// How large a random audit must be to pin recall down.
#pragma once

#include <optional>

#include "lib/maturity/weigh.h"

namespace hindsight {

// The least share of one of `weighed`'s sides to audit, for recall's interval over as many rows to
// be no wider than `width`. None if auditing them all would not do. Where the side's share of
// positives is unknown, it plans for the one that needs most, of those for which an audit can do.
std::optional<double> AuditRateFor(const Weighed& weighed, const SideSummary& side, double width);

}  // namespace hindsight
