// The 95% intervals that every statistic is built from.
#pragma once

#include <cmath>
#include <string_view>

#include "lib/stats/estimate.h"

namespace hindsight {

inline constexpr double kZ95 = 1.959963984540054;

constexpr double Square(double x) { return x * x; }
inline double Logit(double p) { return std::log(p) - std::log1p(-p); }
inline double Logistic(double x) { return 1 / (1 + std::exp(-x)); }

// A weighted number of rows, and its variance for each unit of weight: 1 for a plain count.
struct Count {
  double total = 0;
  double weight = 1;

  double variance() const { return total * weight; }
  double effective_rows() const { return total / weight; }
};

Count operator+(Count a, Count b);

// The share hits / (hits + misses), and the number of plain rows that would be as informative.
struct Share {
  double value = 0;
  double rows = 0;

  double variance() const { return value * (1 - value) / rows; }
};

Share ShareOf(Count hits, Count misses);

Estimate Wilson(Share share, double z = kZ95);
Estimate ClopperPearson(Share share);
// Wilson's interval, or `why_not` when there are no rows.
Estimate Proportion(Count hits, Count misses, std::string_view why_not);

// value +- z * sqrt(variance).
Estimate Normal(double value, double variance, std::string_view method);
// The same on the log scale.
Estimate LogNormal(double value, double log_variance, std::string_view method);
// a - b for independent proportions, from their own intervals (Newcombe 1998).
Estimate Difference(const Estimate& a, const Estimate& b);

Estimate Clamped(Estimate estimate, double least, double most);

// Carries an estimate and its interval through a monotone function.
Estimate Transformed(Estimate estimate, const auto& function) {
  for (auto* part : {&estimate.value, &estimate.lower, &estimate.upper}) {
    if (*part) *part = function(**part);
  }
  if (estimate.lower && estimate.upper && *estimate.lower > *estimate.upper) {
    estimate.lower.swap(estimate.upper);
  }
  return estimate;
}

}  // namespace hindsight
