// Whether labels have lately come faster or slower, all along their curve. A chain ladder learns of
// such a change only age by age, as the new cohorts grow old; this carries it to the end at once.
#pragma once

#include <optional>
#include <span>

#include "lib/maturity/delay_curve.h"

namespace hindsight {

struct PaceChange {
  double chance = 0;  // That there was one.
  DelayCurve curve;   // If so: the old curve, stretched for the cohorts since.
};

// Judges by when, within their age so far, young cohorts got their labels, which does not depend
// on how many they will get. None where history is too thin to tell.
std::optional<PaceChange> FindPaceChange(ChainLadder& ladder, double dispersion);

}  // namespace hindsight
