#include "lib/drift/correlation.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "lib/sketch/co_moments.h"
#include "lib/sketch/feature_sketch.h"
#include "lib/stats/distributions.h"

namespace hindsight {
namespace {

constexpr double kWidestVarianceRatio = 2;
// Nearer to 1 the PSI of a trifling change would be large.
constexpr double kStrongestCorrelation = 0.95;

struct Correlate {
  const std::string* path;
  double kurtosis;  // The larger of the two sides'.
};

double Kurtosis(const NumberSketch& sketch) {
  const Distribution distribution = Distribution::Of(sketch);
  const auto value = [](const Distribution::Atom& atom) {
    return static_cast<double>(SignedLog(NumberSketch::Scale().Score(atom.key)));
  };
  double mean = 0;
  for (const auto& atom : distribution.atoms) mean += atom.rows / distribution.rows * value(atom);
  double second = 0;
  double fourth = 0;
  for (const auto& atom : distribution.atoms) {
    const double squared = Square(value(atom) - mean);
    second += atom.rows * squared;
    fourth += atom.rows * squared * squared;
  }
  return second > 0 ? std::max(1.0, fourth * distribution.rows / Square(second)) : 1;
}

// The most that the influence of one row on r, xy - r (x^2 + y^2) / 2, can vary, by the
// Cauchy-Schwarz inequality. Normal theory would raise false alarms on heavy tails.
double InfluenceBound(const Correlate& x, const Correlate& y, double r) {
  return std::sqrt(std::sqrt(x.kurtosis * y.kurtosis)) +
         std::abs(r) / 2 * (std::sqrt(x.kurtosis - 1) + std::sqrt(y.kurtosis - 1));
}

double BivariatePsi(double a, double b) {
  a = std::clamp(a, -kStrongestCorrelation, kStrongestCorrelation);
  b = std::clamp(b, -kStrongestCorrelation, kStrongestCorrelation);
  return Square(a - b) * (1 + a * b) / ((1 - a * a) * (1 - b * b));
}

CrossSums SumsOf(const FeatureTally& tally, const Correlate& x, const Correlate& y) {
  CrossSums sums;
  for (const CoMoments& moments : tally.moments()) sums += moments.Pair(*x.path, *y.path);
  return sums;
}

double Pearson(const CrossSums::Centred& pair) {
  return std::clamp(pair.covariance / std::sqrt(pair.variance_x * pair.variance_y), -1.0, 1.0);
}

bool SpreadIsAlike(double a, double b) {
  return a > 0 && b > 0 && std::max(a, b) <= kWidestVarianceRatio * std::min(a, b);
}

std::optional<CorrelationShift> ComparePair(const Correlate& x, const Correlate& y,
                                            const CrossSums& reference, const CrossSums& current,
                                            const Criteria& criteria) {
  if (std::min(reference.rows, current.rows) < kLeastDriftRows) return std::nullopt;
  const CrossSums::Centred then = reference.Centre();
  const CrossSums::Centred now = current.Centre();
  if (!SpreadIsAlike(then.variance_x, now.variance_x) ||
      !SpreadIsAlike(then.variance_y, now.variance_y)) {
    return std::nullopt;
  }
  CorrelationShift shift{*x.path, *y.path, Pearson(then), Pearson(now)};
  shift.psi = BivariatePsi(shift.reference, shift.current);
  const double pooled = (shift.reference * reference.rows + shift.current * current.rows) /
                        (reference.rows + current.rows);
  const double noise =
      InfluenceBound(x, y, pooled) * std::sqrt(1.0 / reference.rows + 1.0 / current.rows);
  const double p = TwoSidedP((shift.current - shift.reference) / noise);
  shift.drifted = shift.psi > criteria.psi && p < criteria.level;
  return shift;
}

}  // namespace

std::vector<CorrelationShift> CompareCorrelations(const std::vector<Feature>& features,
                                                  const FeatureTally& reference,
                                                  const FeatureTally& current,
                                                  const Criteria& criteria) {
  std::vector<Correlate> correlates;
  for (const Feature& feature : features) {
    if (!feature.numeric || correlates.size() == CoMoments::kMostFeatures) continue;
    const FeatureSketch* then = reference.Find(feature);
    const FeatureSketch* now = current.Find(feature);
    if (then == nullptr || now == nullptr) continue;
    correlates.push_back(
        {&feature.path, std::max(Kurtosis(then->numbers), Kurtosis(now->numbers))});
  }
  if (correlates.size() < 2) return {};

  const double pairs = correlates.size() * (correlates.size() - 1) / 2.0;
  const Criteria of_a_pair{criteria.psi, criteria.level / pairs};
  std::vector<CorrelationShift> shifts;
  for (auto x = correlates.begin(); x != correlates.end(); ++x) {
    for (auto y = x + 1; y != correlates.end(); ++y) {
      auto shift =
          ComparePair(*x, *y, SumsOf(reference, *x, *y), SumsOf(current, *x, *y), of_a_pair);
      if (shift) shifts.push_back(*std::move(shift));
    }
  }
  std::ranges::stable_sort(shifts, std::greater(), [](const CorrelationShift& shift) {
    return std::pair(shift.drifted, shift.psi);
  });
  return shifts;
}

}  // namespace hindsight
