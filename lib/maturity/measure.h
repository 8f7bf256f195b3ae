#pragma once

#include <span>
#include <vector>

#include "lib/maturity/weigh.h"

namespace hindsight {

// The metrics, in the order given, with all that the weighing adds to a table's own intervals:
// nulls and worst-case bounds for thin sides, stated ranges, and rows that share an entity.
std::vector<Estimate> Measure(const Weighed& weighed, std::span<const Metric* const> metrics);

}  // namespace hindsight
