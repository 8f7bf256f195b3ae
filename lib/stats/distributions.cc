#include "lib/stats/distributions.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace hindsight {
namespace {

namespace policies = boost::math::policies;
constexpr policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>
    kNoThrow;

double LogChoose(double a, double b) {
  const auto log_factorial = [](double n) { return boost::math::lgamma(n + 1, kNoThrow); };
  return log_factorial(a + b) - log_factorial(a) - log_factorial(b);
}

}  // namespace

double NormalQuantile(double probability) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, kNoThrow);
}

double StudentQuantile(double degrees_of_freedom, double probability) {
  using Student = boost::math::students_t_distribution<double, std::decay_t<decltype(kNoThrow)>>;
  return quantile(Student(degrees_of_freedom), probability);
}

double BetaQuantile(double a, double b, double probability) {
  return boost::math::ibeta_inv(a, b, probability, kNoThrow);
}

double TwoSidedP(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double ChiSquaredTail(double statistic, double degrees_of_freedom) {
  if (std::isinf(statistic)) return 0;
  return boost::math::gamma_q(degrees_of_freedom / 2, statistic / 2, kNoThrow);
}

double SignTestP(double up, double down) {
  if (up == down) return 1;
  const double tail = boost::math::ibeta(std::max(up, down), std::min(up, down) + 1, 0.5, kNoThrow);
  return std::min(1.0, 2 * tail);
}

// Boost's hypergeometric distribution counts in 32 bits, which a month of rows can pass.
double FisherLowerTail(double a, double b, double c, double d) {
  if (b == 0 || c == 0) return 1;
  // Terms shrink away from the mode, so sum whichever tail lies on that side.
  if (a * d > b * c) return 1 - FisherLowerTail(b - 1, a + 1, d + 1, c - 1);
  double term = std::exp(LogChoose(a, b) + LogChoose(c, d) - LogChoose(a + c, b + d));
  double sum = 0;
  while (term > sum * 1e-17) {
    sum += term;
    term *= a-- * d-- / (++b * ++c);
  }
  return std::min(1.0, sum);
}

}  // namespace hindsight
