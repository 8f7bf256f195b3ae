#pragma once

#include <vector>

#include "lib/maturity/weigh.h"

namespace hindsight {

// Corrects one side for who gets labelled, all but for the ranges that the user states, and notes
// the method in `summary`. Adds to `standing`, along the axis, the rows that its figures rest on.
void CorrectSide(Strata& strata, const LabelRules& rules, SideSummary& summary,
                 std::vector<double>& standing);

}  // namespace hindsight
