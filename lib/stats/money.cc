#include "lib/stats/money.h"

#include <algorithm>
#include <cmath>

namespace hindsight {
namespace {

// A cell's money, as a count of rows that weigh their amounts. A few rows seldom show how large an
// amount can be, so they are taken to vary at least as all the rows of their class do.
Count MoneyIn(const Table& table, double Cells::*cell) {
  const auto size = [&](double Cells::*a, double Cells::*b) {
    const double amount = table.amounts.*a + table.amounts.*b;
    return amount > 0 ? (table.squared_amounts.*a + table.squared_amounts.*b) / amount : 0;
  };
  const bool positive = cell == &Cells::tp || cell == &Cells::fn;
  const double of_class = positive ? size(&Cells::tp, &Cells::fn) : size(&Cells::fp, &Cells::tn);
  const Confusion c = Confusion::Of(table);
  const Count rows =
      positive ? (cell == &Cells::tp ? c.tp : c.fn) : (cell == &Cells::fp ? c.fp : c.tn);
  return {table.amounts.*cell, std::max(size(cell, cell), of_class) * rows.weight};
}

// Refunds can leave a total below 0, which no count is.
bool HasSpread(Count money) { return money.total >= 0 && money.weight > 0; }

}  // namespace

Estimate ValueRecall(const Table& table) {
  if (!table.has_amounts) return Estimate::Undefined("no amount field is mapped");
  if (table.cells.tp + table.cells.fn <= 0) return Estimate::Undefined(kNoPositives);
  const double total = table.amounts.tp + table.amounts.fn;
  if (total == 0) return Estimate::Undefined("the positives have no amount");
  const Count caught = MoneyIn(table, &Cells::tp);
  const Count missed = MoneyIn(table, &Cells::fn);
  if (!HasSpread(caught) || !HasSpread(missed)) {
    return {.value = table.amounts.tp / total, .method = "ratio"};
  }
  return Wilson(ShareOf(caught, missed));
}

Estimate AmountIn(const Table& table, double Cells::*cell) {
  const Count money = MoneyIn(table, cell);
  if (!HasSpread(money)) return {.value = money.total, .method = "sum"};
  // The score interval of a Poisson count.
  const double middle = money.total + Square(kZ95) / 2 * money.weight;
  const double half = kZ95 * std::sqrt(money.variance() + Square(kZ95 * money.weight) / 4);
  return {.value = money.total,
          .lower = money.total > 0 ? middle - half : 0,
          .upper = middle + half,
          .method = "poisson"};
}

double TotalCost(const Cells& cells, const Cells& costs) {
  return cells.tp * costs.tp + cells.fp * costs.fp + cells.fn * costs.fn + cells.tn * costs.tn;
}

Estimate CostOf(const Confusion& c, const Cells& costs) {
  return Normal(TotalCost({c.tp.total, c.fp.total, c.fn.total, c.tn.total}, costs),
                TotalCost({c.tp.variance(), c.fp.variance(), c.fn.variance(), c.tn.variance()},
                          {Square(costs.tp), Square(costs.fp), Square(costs.fn), Square(costs.tn)}),
                "poisson");
}

}  // namespace hindsight
