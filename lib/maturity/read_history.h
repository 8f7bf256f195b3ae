#pragma once

#include <span>

#include "lib/maturity/history.h"
#include "lib/maturity/label_rules.h"

namespace hindsight {

// The history of a series from `from` up to the snapshot's clock, with cohorts split at `cuts`.
// Rows outside the population, and those whose labels may have been lost, are left out.
absl::StatusOr<History> ReadHistory(const MonitorSnapshot& monitor, const LabelRules& rules,
                                    const Selection& selection, Time from,
                                    std::span<const Time> cuts);

}  // namespace hindsight
