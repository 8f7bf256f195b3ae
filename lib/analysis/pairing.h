// Weighs the ids that two models both scored into the table that paired tests see.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "lib/maturity/weigh.h"
#include "lib/stats/paired.h"

namespace hindsight {

// What one row of a stratum counts for, by Stratum::column(). A stratum not listed is left out.
struct PairWeight {
  bool positive = false;
  double weight = 1;
  double weight_squared = 1;
  double among_negatives = 0;  // The part of a positive's weight that still passes for negative.
};
using PairWeights = std::map<uint16_t, PairWeight>;

// Outcomes so far.
PairWeights ObservedPairWeights(const PairTally& pair, const LabelRules& rules);

// The rows of each side that have an outcome, or its audit, stand for the whole side. `first` and
// `weighed` are the first model's own rows, which know the audit rates.
PairWeights MaturePairWeights(const PairTally& pair, const LabelRules& rules, const Strata& first,
                              const Weighed& weighed);

// The positives so far stand for those to come, of the same side and flag. `so_far` and
// `in_the_end` are the first model's rows, without and with those. None if some have no stand-in.
std::optional<PairWeights> EstimatedPairWeights(PairWeights mature, const LabelRules& rules,
                                                const Weighed& so_far, const Weighed& in_the_end);

// With `swapped`, the tally's second model is the table's first.
PairedTable TabulatePair(const PairTally& pair, const PairWeights& weights,
                         const ScoreSettings& score, bool swapped);

double RowsOf(const PairSums& sums);

}  // namespace hindsight
