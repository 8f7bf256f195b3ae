// Statistics of the four cells.
#pragma once

#include <string_view>

#include "lib/stats/intervals.h"
#include "lib/stats/table.h"

namespace hindsight {

inline constexpr std::string_view kNoOutcomes = "no row has an outcome";
inline constexpr std::string_view kNoPositives = "no row is positive";
inline constexpr std::string_view kNoNegatives = "no row is negative";
inline constexpr std::string_view kNoFlagged = "no flagged row has a label";
inline constexpr std::string_view kNoUnflagged = "no unflagged row has an outcome";
inline constexpr std::string_view kNotProbabilities = "the scores are not probabilities";

struct Confusion {
  Count tp;
  Count fp;
  Count fn;
  Count tn;

  static Confusion Of(const Cells& cells, const Cells& variances);
  static Confusion Of(const Cells& counts) { return Of(counts, counts); }
  static Confusion Of(const Table& table) { return Of(table.cells, table.variances); }

  Count positives() const { return tp + fn; }
  Count negatives() const { return fp + tn; }
  Count all() const { return positives() + negatives(); }

  bool has_empty_cell() const;
  // Haldane's correction: half a row more in each cell.
  Confusion Padded() const;
};

Estimate Precision(const Confusion& c);
Estimate Recall(const Confusion& c);
Estimate Specificity(const Confusion& c);
Estimate Npv(const Confusion& c);
Estimate Fpr(const Confusion& c);
Estimate Accuracy(const Confusion& c);
Estimate Prevalence(const Confusion& c);
Estimate BalancedAccuracy(const Confusion& c);
Estimate YoudenJ(const Confusion& c);
Estimate F1(const Confusion& c);
Estimate Mcc(const Confusion& c);

// A ratio with a zero denominator is absent. One with a zero numerator is 0, and takes its upper
// limit from the padded cells.
Estimate LrPositive(const Confusion& c);
Estimate LrNegative(const Confusion& c);
Estimate OddsRatio(const Confusion& c);
double LogOddsRatioVariance(const Confusion& c);

Estimate FlagRate(const Table& table);

}  // namespace hindsight
