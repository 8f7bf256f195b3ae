// How the rate of misses may be moving in cohorts too young to show it.
#pragma once

#include <map>
#include <vector>

#include "lib/maturity/lane.h"

namespace hindsight {

// A rate for each row of the side, by the start of the cohort.
using RateShapes = std::map<LabelKind, std::map<Time, double>>;

// Catches are confirmed quickly. When they change, there may be more or fewer positives altogether,
// and the misses go with them; or, if they fell, the same positives may now be missed.
std::vector<RateGuess> GuessesFromCatches(const History& history, const Delays& delays, Time now);

// A slice's misses may go with those of the whole monitor.
std::vector<RateGuess> GuessesFromWhole(const History& history, const RateShapes& whole,
                                        const LabelKind& kind, double usual_rate);

}  // namespace hindsight
