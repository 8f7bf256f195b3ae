#include "lib/stats/multiclass.h"

#include <algorithm>
#include <limits>

#include "lib/stats/losses.h"
#include "lib/stats/rates.h"

namespace hindsight {
namespace {

struct Margins {
  std::vector<double> truly;
  std::vector<double> predicted;
  double right = 0;
  double all = 0;
};

Margins MarginsOf(const MulticlassTable& table) {
  const size_t classes = table.matrix.size();
  Margins margins{std::vector<double>(classes), std::vector<double>(classes)};
  for (size_t i = 0; i < classes; ++i) {
    for (size_t j = 0; j < classes; ++j) {
      margins.truly[i] += table.matrix[i][j];
      margins.predicted[j] += table.matrix[i][j];
    }
    margins.right += table.matrix[i][i];
    margins.all += margins.truly[i];
  }
  return margins;
}

// A class that is there but never predicted has no precision, and one that is predicted but never
// there no recall. Both count as 0, as in scikit-learn, lest dropping a class raise the mean.
bool CountsAsZero(std::string_view key, const Margins& margins, size_t k) {
  if (key == "precision") return margins.truly[k] > 0 && margins.predicted[k] <= 0;
  return key == "recall" && margins.predicted[k] > 0 && margins.truly[k] <= 0;
}

Estimate MacroAverage(std::span<const std::vector<Estimate>> by_class, size_t metric,
                      std::string_view key, const Margins& margins) {
  Estimate sum{.value = 0, .lower = 0, .upper = 0, .error_bound = 0, .method = "macro"};
  double defined = 0;
  double zeros = 0;
  for (size_t k = 0; k < by_class.size(); ++k) {
    const Estimate& estimate = by_class[k][metric];
    // Bounds alone mean that the class has such a figure, which the mean cannot do without.
    if (!estimate.value && estimate.lower) return Estimate::Undefined(estimate.reason);
    if (!estimate.value) {
      if (!CountsAsZero(key, margins, k)) continue;
      ++zeros;
      continue;
    }
    ++defined;
    for (auto part :
         {&Estimate::value, &Estimate::lower, &Estimate::upper, &Estimate::error_bound}) {
      sum.*part = sum.*part && estimate.*part ? std::optional(*(sum.*part) + *(estimate.*part))
                                              : std::nullopt;
    }
  }
  if (defined == 0) return Estimate::Undefined(by_class.front()[metric].reason);
  defined += zeros;
  if (sum.upper) *sum.upper += zeros;
  if (sum.error_bound) *sum.error_bound /= defined;
  return Transformed(std::move(sum), [&](double total) { return total / defined; });
}

// The classes' recalls are independent, so their margins of error add as squares.
Estimate MeanRecall(const MulticlassTable& table, const Margins& m) {
  double classes = 0;
  double sum = 0;
  double below = 0;
  double above = 0;
  for (size_t k = 0; k < m.truly.size(); ++k) {
    if (m.truly[k] <= 0) continue;
    const Estimate recall = Wilson({table.matrix[k][k] / m.truly[k], m.truly[k] / table.weight});
    ++classes;
    sum += *recall.value;
    below += Square(*recall.value - *recall.lower);
    above += Square(*recall.upper - *recall.value);
  }
  return {.value = sum / classes,
          .lower = (sum - std::sqrt(below)) / classes,
          .upper = (sum + std::sqrt(above)) / classes,
          .method = "newcombe"};
}

// Gorodkin (2004), with the delta method.
Estimate MulticlassMcc(const MulticlassTable& table, const Margins& m) {
  const size_t classes = table.matrix.size();
  double agreement = m.right * m.all;
  double true_spread = 0;
  double predicted_spread = 0;
  for (size_t k = 0; k < classes; ++k) {
    agreement -= m.truly[k] * m.predicted[k];
    true_spread += m.truly[k] * (m.all - m.truly[k]);
    predicted_spread += m.predicted[k] * (m.all - m.predicted[k]);
  }
  if (m.all <= 0) return Estimate::Undefined(kNoOutcomes);
  if (true_spread <= 0) return Estimate::Undefined("every row is of one class");
  if (predicted_spread <= 0) return Estimate::Undefined("every row is predicted as one class");
  const double root = std::sqrt(true_spread * predicted_spread);
  const double mcc = agreement / root;
  double variance = 0;
  for (size_t i = 0; i < classes; ++i) {
    for (size_t j = 0; j < classes; ++j) {
      const double slope =
          ((i == j ? m.all : 0) + m.right - m.truly[j] - m.predicted[i]) / root -
          mcc * ((m.all - m.predicted[j]) / predicted_spread + (m.all - m.truly[i]) / true_spread);
      variance += Square(slope) * table.matrix[i][j] * table.weight;
    }
  }
  if (variance < 1e-24) return {.value = mcc, .method = "gorodkin"};
  return Clamped(Normal(mcc, variance, "delta"), -1, 1);
}

// `macro` has a value: so the basis can speak of this metric.
Estimate OverAllClasses(std::string_view key, const MulticlassTable& table, const Margins& margins,
                        Estimate macro) {
  if (key == "accuracy") {
    return Proportion({margins.right, table.weight}, {margins.all - margins.right, table.weight},
                      kNoOutcomes);
  }
  if (key == "balanced_accuracy") return MeanRecall(table, margins);
  if (key == "mcc") return MulticlassMcc(table, margins);
  if (key == "log_loss") {
    return Clamped(MeanOf(table.log_loss, {margins.all, table.weight}), 0,
                   std::numeric_limits<double>::max());
  }
  if (key != "brier") return macro;
  // The sum over the classes, which scikit-learn halves when there are two.
  const double classes = table.matrix.size() > 2 ? table.matrix.size() : 1;
  macro.method = "sum_of_classes";
  return Transformed(std::move(macro), [&](double mean) { return mean * classes; });
}

}  // namespace

std::vector<Estimate> ComputeMulticlass(const MulticlassTable& table,
                                        std::span<const Metric* const> metrics,
                                        std::span<const std::vector<Estimate>> by_class) {
  std::vector<Estimate> estimates;
  estimates.reserve(metrics.size());
  const Margins margins = MarginsOf(table);
  for (size_t i = 0; i < metrics.size(); ++i) {
    Estimate macro = MacroAverage(by_class, i, metrics[i]->key, margins);
    estimates.push_back(macro.value ? OverAllClasses(metrics[i]->key, table, margins, macro)
                                    : macro);
  }
  return estimates;
}

}  // namespace hindsight
