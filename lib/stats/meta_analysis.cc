#include "lib/stats/meta_analysis.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>

namespace hindsight {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;
using Eigen::Vector3d;

struct WeightedMean {
  double mean = 0;
  double weight = 0;
  double weight_squared = 0;
};

double LogOddsRatio(const Confusion& c) {
  return std::log(c.tp.total / c.fn.total) + std::log(c.tn.total / c.fp.total);
}

WeightedMean MeanLogOddsRatio(std::span<const Confusion> tables, double tau_squared) {
  WeightedMean result;
  for (const Confusion& table : tables) {
    const double weight = 1 / (LogOddsRatioVariance(table) + tau_squared);
    result.mean += weight * LogOddsRatio(table);
    result.weight += weight;
    result.weight_squared += Square(weight);
  }
  result.mean /= result.weight;
  return result;
}

// Cochran's statistic, were the variance between tables `tau_squared`.
double Heterogeneity(std::span<const Confusion> tables, double tau_squared) {
  const double mean = MeanLogOddsRatio(tables, tau_squared).mean;
  double q = 0;
  for (const Confusion& table : tables) {
    q += Square(LogOddsRatio(table) - mean) / (LogOddsRatioVariance(table) + tau_squared);
  }
  return q;
}

// The variance between tables at which that statistic has this tail.
double TauSquaredAt(std::span<const Confusion> tables, double tail) {
  const auto excess = [&](double tau_squared) {
    return ChiSquaredTail(Heterogeneity(tables, tau_squared), tables.size() - 1.0) - tail;
  };
  if (excess(0) >= 0) return 0;
  constexpr double kMost = 1e9;
  std::uintmax_t steps = 200;
  return boost::math::tools::toms748_solve(excess, 0.0, kMost,
                                           boost::math::tools::eps_tolerance<double>(40), steps)
      .second;
}

struct Study {
  Vector2d logits;
  Matrix2d within;
};

Study StudyOf(const Confusion& c) {
  return {{std::log(c.tp.total / c.fn.total), std::log(c.tn.total / c.fp.total)},
          Matrix2d{{1 / c.tp.effective_rows() + 1 / c.fn.effective_rows(), 0},
                   {0, 1 / c.tn.effective_rows() + 1 / c.fp.effective_rows()}}};
}

// The restricted likelihood where the covariance between tables has the Cholesky factor
// (at[0] 0; at[1] at[2]), which keeps it a covariance wherever the search goes.
struct Restricted {
  Vector3d at;
  double deviance = 0;
  Vector3d gradient;
  Matrix2d between;
  Vector2d mean;
  Matrix2d mean_covariance;
};

Restricted RestrictedAt(const std::vector<Study>& studies, const Vector3d& at) {
  const Matrix2d factor{{at[0], 0}, {at[1], at[2]}};
  Restricted fit{.at = at, .between = factor * factor.transpose()};
  Matrix2d information = Matrix2d::Zero();
  Vector2d weighted = Vector2d::Zero();
  for (const Study& study : studies) {
    const Matrix2d weight = Matrix2d(fit.between + study.within).inverse();
    information += weight;
    weighted += weight * study.logits;
  }
  fit.mean_covariance = information.inverse();
  fit.mean = fit.mean_covariance * weighted;
  fit.deviance = std::log(information.determinant());

  Matrix2d slope = Matrix2d::Zero();
  for (const Study& study : studies) {
    const Matrix2d weight = Matrix2d(fit.between + study.within).inverse();
    const Vector2d residual = study.logits - fit.mean;
    const Vector2d pull = weight * residual;
    fit.deviance += residual.dot(pull) - std::log(weight.determinant());
    slope += weight - weight * fit.mean_covariance * weight - pull * pull.transpose();
  }
  const Matrix2d by_factor = 2 * slope * factor;
  fit.gradient = {by_factor(0, 0), by_factor(1, 0), by_factor(1, 1)};
  return fit;
}

// BFGS with a backtracking line search.
Restricted Minimise(const std::vector<Study>& studies) {
  Restricted best = RestrictedAt(studies, {0.7, 0, 0.7});
  Eigen::Matrix3d inverse_hessian = Eigen::Matrix3d::Identity() / (4.0 * studies.size());
  for (int round = 0; round < 500 && best.gradient.norm() > 1e-9; ++round) {
    Vector3d step = -inverse_hessian * best.gradient;
    Restricted next = RestrictedAt(studies, best.at + step);
    while (!(next.deviance <= best.deviance + 1e-4 * step.dot(best.gradient))) {
      step /= 2;
      if (!(step.norm() > 1e-12)) return best;
      next = RestrictedAt(studies, best.at + step);
    }
    const Vector3d change = next.gradient - best.gradient;
    if (const double curvature = step.dot(change); curvature > 0) {
      const Eigen::Matrix3d turn =
          Eigen::Matrix3d::Identity() - step * change.transpose() / curvature;
      inverse_hessian =
          turn * inverse_hessian * turn.transpose() + step * step.transpose() / curvature;
    }
    best = next;
  }
  return best;
}

}  // namespace

std::vector<Confusion> Poolable(std::span<const Confusion> tables, ZeroCells rule) {
  std::vector<Confusion> kept;
  for (const Confusion& table : tables) {
    if (table.positives().total > 0 && table.negatives().total > 0) kept.push_back(table);
  }
  const bool pad_all =
      rule == ZeroCells::kPadAll && std::ranges::any_of(kept, &Confusion::has_empty_cell);
  for (Confusion& table : kept) {
    if (pad_all || table.has_empty_cell()) table = table.Padded();
  }
  return kept;
}

absl::StatusOr<PooledOddsRatio> PoolOddsRatios(std::span<const Confusion> tables) {
  if (tables.size() < 2) return absl::FailedPreconditionError("under two tables have both classes");
  const WeightedMean fixed = MeanLogOddsRatio(tables, 0);
  const double q = Heterogeneity(tables, 0);
  const double freedom = tables.size() - 1;
  const double excess = std::max(0.0, q - freedom);
  const double scale = fixed.weight - fixed.weight_squared / fixed.weight;
  const double tau_squared = excess / scale;
  const Estimate between = {.value = tau_squared,
                            .lower = std::min(tau_squared, TauSquaredAt(tables, 0.025)),
                            .upper = std::max(tau_squared, TauSquaredAt(tables, 0.975)),
                            .method = "q_profile"};
  const auto share = [&](double variance) { return variance / (variance + freedom / scale); };
  const WeightedMean random = MeanLogOddsRatio(tables, tau_squared);
  return PooledOddsRatio{Normal(random.mean, 1 / random.weight, "dersimonian_laird"),
                         between,
                         Transformed(between, share),
                         {q, freedom, ChiSquaredTail(q, freedom)}};
}

absl::StatusOr<BivariateFit> FitBivariate(std::span<const Confusion> tables) {
  if (tables.size() < 3) {
    return absl::FailedPreconditionError("under three tables have both classes");
  }
  std::vector<Study> studies;
  studies.reserve(tables.size());
  for (const Confusion& table : tables) studies.push_back(StudyOf(table));
  const Restricted fit = Minimise(studies);
  return BivariateFit{Normal(fit.mean[0], fit.mean_covariance(0, 0), "bivariate_reml"),
                      Normal(fit.mean[1], fit.mean_covariance(1, 1), "bivariate_reml"),
                      fit.between(0, 0), fit.between(1, 1), fit.between(0, 1)};
}

bool BivariateFit::spreads() const {
  return std::min(sensitivity_variance, specificity_variance) > 1e-8;
}

double BivariateFit::correlation() const {
  return std::clamp(covariance / std::sqrt(sensitivity_variance * specificity_variance), -1.0, 1.0);
}

Hsroc BivariateFit::hsroc() const {
  const double product = std::sqrt(sensitivity_variance * specificity_variance);
  const double beta = std::log(specificity_variance / sensitivity_variance) / 2;
  const double a = *logit_sensitivity.value * std::exp(beta / 2);
  const double b = *logit_specificity.value * std::exp(-beta / 2);
  return {a + b, (a - b) / 2, beta, product * (1 - correlation()) / 2,
          2 * product * (1 + correlation())};
}

double Hsroc::SensitivityAt(double fpr) const {
  return Logistic(lambda * std::exp(-beta / 2) + std::exp(-beta) * Logit(fpr));
}

}  // namespace hindsight
