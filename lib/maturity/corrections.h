// Ways to give outcomes to the rows of one side that have none. Each keeps the side's total.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/maturity/strata.h"
#include "lib/stats/intervals.h"

namespace hindsight {

// A copy of the keys, so that the strata may change while it is walked.
std::vector<Stratum> StrataWhere(const Strata& strata, const auto& wanted) {
  std::vector<Stratum> found;
  for (const auto& [key, column] : strata.columns) {
    if (column.weight > 0 && wanted(column.stratum)) found.push_back(column.stratum);
  }
  return found;
}

Count CountWhere(const Strata& strata, const auto& wanted) {
  double weight = 0;
  double squares = 0;
  for (const auto& [key, column] : strata.columns) {
    if (!wanted(column.stratum)) continue;
    weight += column.weight;
    squares += column.weight_squared;
  }
  return weight > 0 ? Count{weight, squares / weight} : Count{};
}

// Rows with no outcome are like those of their score band that have one. A side with no outcome at
// all is left as it is.
void ReweighByBand(Strata& strata, uint16_t side);

// The audited rows count as themselves, and stand for the others in proportion to 1 / rate - 1.
// The positives never fall below those that have a label. If there are others, some rate must be
// under 1.
void ReweighByAudit(Strata& strata, uint16_t side);

// Rows with no outcome make up the side's share of positives, as far as they can.
void AssumeShare(Strata& strata, uint16_t side, double share);

// The positives among passed rows are `share` of all that there are; the rest pass as negatives.
void AddUnreported(Strata& strata, uint16_t side, double share);

}  // namespace hindsight
