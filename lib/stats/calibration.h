// Whether probabilities mean what they say, and maps that make them.
#pragma once

#include <span>
#include <vector>

#include "lib/base/status.h"
#include "lib/stats/distributions.h"
#include "lib/stats/intervals.h"
#include "lib/stats/table.h"

namespace hindsight {

struct ReliabilityBin {
  double lowest = 0;
  double highest = 0;
  double score_sum = 0;
  Count positives;
  Count negatives;

  double rows() const { return positives.total + negatives.total; }
  double predicted() const { return score_sum / rows(); }
  Estimate observed() const { return Wilson(ShareOf(positives, negatives)); }
};

// Bins of about equal weight. Equal scores share a bin, so there may be fewer than `count`.
std::vector<ReliabilityBin> QuantileBins(const Table& table, int count);

// One degree of freedom a bin, as the scores were not fitted to these rows.
absl::StatusOr<ChiSquaredTest> HosmerLemeshow(std::span<const ReliabilityBin> bins);

// Positives over the sum of the probabilities.
Estimate ObservedToExpected(const Table& table);

// A map from an oriented score to a probability.
struct Recalibration {
  enum class Method { kPlatt, kTemperature, kIsotonic };
  struct Knot {
    double score;
    double probability;
  };

  // Platt and temperature: logistic(intercept + slope * x), x being the score or its logit.
  bool of_logit = true;
  double intercept = 0;
  double slope = 1;
  // Isotonic: straight lines between these, and level beyond the ends.
  std::vector<Knot> knots;

  double operator()(double score) const;
};

// FailedPrecondition, with the reason, where the table admits no fit.
absl::StatusOr<Recalibration> FitRecalibration(const Table& table, Recalibration::Method method);

// The table as it would be had each score gone through the map. The cells stay.
Table Recalibrated(Table table, const Recalibration& map);

}  // namespace hindsight
