// The amounts at stake in the cells, and what the cells cost.
#pragma once

#include "lib/stats/rates.h"

namespace hindsight {

Estimate ValueRecall(const Table& table);

// The money in one cell.
Estimate AmountIn(const Table& table, double Cells::*cell);

// `costs` are those of one row in each cell.
double TotalCost(const Cells& cells, const Cells& costs);
// The same with an interval, for which the cells are taken as independent Poisson counts.
Estimate CostOf(const Confusion& c, const Cells& costs);

}  // namespace hindsight
