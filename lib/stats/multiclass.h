// The metrics of a multiclass view, from those of each class against the rest.
#pragma once

#include <span>
#include <vector>

#include "lib/stats/catalogue.h"
#include "lib/stats/table.h"

namespace hindsight {

struct MulticlassTable {
  std::vector<std::vector<double>> matrix;  // [true class][predicted class]
  LossSums log_loss;                        // Of the probability given to the true class.
  double weight = 1;                        // As Count::weight.
};

// `by_class` holds each class's estimates; both they and the result follow `metrics`.
// Accuracy, balanced accuracy, MCC, Brier score and log loss are scikit-learn's. Any other is the
// plain mean over the classes for which it is defined, with the means of their limits: a
// conservative interval, whatever the correlation of the classes.
std::vector<Estimate> ComputeMulticlass(const MulticlassTable& table,
                                        std::span<const Metric* const> metrics,
                                        std::span<const std::vector<Estimate>> by_class);

}  // namespace hindsight
