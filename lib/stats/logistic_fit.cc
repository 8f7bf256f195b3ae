#include "lib/stats/logistic_fit.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <limits>
#include <vector>

#include "lib/stats/ranking.h"
#include "lib/stats/rates.h"
#include "lib/stats/variance_walk.h"

namespace hindsight {
namespace {

struct FitPoint {
  double x;
  double positives;
  double negatives;
  double variance;
};

std::vector<FitPoint> FitPoints(const Table& table) {
  VarianceWalk of_positives(table, &Bucket::positives);
  VarianceWalk of_negatives(table, &Bucket::negatives);
  std::vector<FitPoint> points;
  points.reserve(table.buckets.size());
  for (const Bucket& bucket : table.buckets) {
    if (bucket.positives + bucket.negatives <= 0) continue;
    points.push_back({table.probability ? ClippedLogit(bucket.score) : bucket.score,
                      bucket.positives, bucket.negatives,
                      of_positives.Next(bucket) + of_negatives.Next(bucket)});
  }
  return points;
}

// Whether some cut-off has the classes on its two sides, so that a steeper line always fits better.
bool Separated(const std::vector<FitPoint>& points, FreeTerms free) {
  if (free == FreeTerms::kIntercept) return false;
  constexpr double kFar = std::numeric_limits<double>::infinity();
  struct Extent {
    double least = kFar;
    double most = -kFar;

    void Add(double x) { *this = {std::min(least, x), std::max(most, x)}; }
  } positive, negative;
  for (const FitPoint& point : points) {
    if (point.positives > 0) positive.Add(point.x);
    if (point.negatives > 0) negative.Add(point.x);
  }
  if (free == FreeTerms::kSlope) {  // The cut-off can only be 0.
    positive.Add(0);
    negative.Add(0);
  }
  return negative.most <= positive.least || positive.most <= negative.least;
}

// The likelihood near one pair of (intercept, slope).
struct Likelihood {
  Eigen::Vector2d at;
  double value = 0;
  Eigen::Vector2d gradient;
  Eigen::Matrix2d information;
  Eigen::Matrix2d gradient_variance;  // The same as `information` for plain counts.
};

struct Moments {
  double zeroth = 0;
  double first = 0;
  double second = 0;

  void Add(double weight, double x) {
    zeroth += weight;
    first += weight * x;
    second += weight * x * x;
  }
  Eigen::Matrix2d matrix() const { return Eigen::Matrix2d{{zeroth, first}, {first, second}}; }
};

Likelihood LikelihoodAt(const std::vector<FitPoint>& points, const Eigen::Vector2d& at,
                        FreeTerms free) {
  double value = 0;
  Moments residuals;
  Moments information;
  Moments variance;
  for (const FitPoint& point : points) {
    const double logit = at[0] + at[1] * point.x;
    const double odds = std::exp(-std::abs(logit));  // Of the less likely class.
    const double likelier = 1 / (1 + odds);
    const double rows = point.positives + point.negatives;
    const double surprises = logit > 0 ? point.negatives : point.positives;
    value += rows * std::log(likelier) - surprises * std::abs(logit);
    residuals.Add((logit > 0 ? -1 : 1) * (surprises - rows * odds * likelier), point.x);
    information.Add(rows * odds * Square(likelier), point.x);
    variance.Add(point.variance * odds * Square(likelier), point.x);
  }
  Likelihood result{
      at, value, {residuals.zeroth, residuals.first}, information.matrix(), variance.matrix()};
  if (free != FreeTerms::kBoth) {
    const int fixed = free == FreeTerms::kSlope ? 0 : 1;
    result.gradient[fixed] = 0;
    result.information(0, 1) = result.information(1, 0) = 0;
    result.information(fixed, fixed) = 1;
  }
  return result;
}

// Starts from the scores as they are, unless they do worse than knowing only the base rate.
Likelihood Start(const std::vector<FitPoint>& points, ClassTotals totals, FreeTerms free) {
  Likelihood given = LikelihoodAt(points, {0, 1}, free);
  const double rate =
      free == FreeTerms::kSlope ? 0.5 : totals.positives / (totals.positives + totals.negatives);
  const double flat = totals.positives * std::log(rate) + totals.negatives * std::log1p(-rate);
  if (free == FreeTerms::kIntercept || given.value >= flat) return given;
  return LikelihoodAt(points, {Logit(rate), 0}, free);
}

LogisticFit NoFit(std::string_view why) {
  const Estimate absent = Estimate::Undefined(why);
  return {absent, absent};
}

}  // namespace

double ClippedLogit(double probability) {
  const double held = std::clamp(probability, 1e-15, 1 - 1e-15);
  return std::log(held / (1 - held));
}

LogisticFit FitLogistic(const Table& table, FreeTerms free) {
  const ClassTotals totals = TotalsOf(table);
  if (totals.positives <= 0) return NoFit(kNoPositives);
  if (totals.negatives <= 0) return NoFit(kNoNegatives);
  const std::vector<FitPoint> points = FitPoints(table);
  if (free == FreeTerms::kBoth && points.size() == 1) return NoFit("every score is the same");
  if (Separated(points, free)) return NoFit("the scores separate the classes perfectly");

  // Newton's method, halving any step that does not climb.
  Likelihood best = Start(points, totals, free);
  double reach = 1;
  for (int round = 0; round < 200; ++round) {
    const Eigen::Matrix2d inverse = best.information.inverse();
    const Eigen::Vector2d step = inverse * best.gradient;
    if (!step.allFinite()) break;
    // Convergence is quadratic, so a step this small (in standard errors) is the last.
    if (step.dot(best.gradient) < 1e-8 + 1e-13 * std::abs(best.value)) {
      const Eigen::Vector2d fit = best.at + step;
      const Eigen::Matrix2d covariance = inverse * best.gradient_variance * inverse;
      return {Normal(fit[0], free == FreeTerms::kSlope ? 0 : covariance(0, 0), "wald"),
              Normal(fit[1], free == FreeTerms::kIntercept ? 0 : covariance(1, 1), "wald")};
    }
    const double stride = reach / std::max(1.0, step.cwiseAbs().maxCoeff() / 8);
    const Likelihood next = LikelihoodAt(points, best.at + stride * step, free);
    reach = next.value >= best.value ? 1 : reach / 2;
    if (next.value >= best.value) best = next;
  }
  return NoFit("the logistic fit does not converge");
}

}  // namespace hindsight
