#include "lib/stats/intervals.h"

#include <algorithm>

#include "lib/stats/distributions.h"

namespace hindsight {

Count operator+(Count a, Count b) {
  const double total = a.total + b.total;
  if (total <= 0) return {0, std::max(a.weight, b.weight)};
  return {total, (a.variance() + b.variance()) / total};
}

Share ShareOf(Count hits, Count misses) {
  const double total = hits.total + misses.total;
  // The delta method's variance, solved for n in p (1 - p) / n. It stays finite at p = 0 and 1.
  return {hits.total / total,
          Square(total) / (misses.total * hits.weight + hits.total * misses.weight)};
}

Estimate Wilson(Share share, double z) {
  const double pull = Square(z) / share.rows;
  const double middle = (share.value + pull / 2) / (1 + pull);
  const double half = z * std::sqrt(share.variance() + pull / (4 * share.rows)) / (1 + pull);
  return {.value = share.value,
          .lower = share.value <= 0 ? 0 : std::max(0.0, middle - half),
          .upper = share.value >= 1 ? 1 : std::min(1.0, middle + half),
          .method = "wilson"};
}

Estimate ClopperPearson(Share share) {
  const double hits = share.value * share.rows;
  const double misses = share.rows - hits;
  return {.value = share.value,
          .lower = hits <= 0 ? 0 : BetaQuantile(hits, misses + 1, 0.025),
          .upper = misses <= 0 ? 1 : BetaQuantile(hits + 1, misses, 0.975),
          .method = "clopper_pearson"};
}

Estimate Proportion(Count hits, Count misses, std::string_view why_not) {
  if (hits.total + misses.total <= 0) return Estimate::Undefined(why_not);
  return Wilson(ShareOf(hits, misses));
}

Estimate Normal(double value, double variance, std::string_view method) {
  const double half = kZ95 * std::sqrt(std::max(0.0, variance));
  return {.value = value, .lower = value - half, .upper = value + half, .method = method};
}

Estimate LogNormal(double value, double log_variance, std::string_view method) {
  const double factor = std::exp(kZ95 * std::sqrt(std::max(0.0, log_variance)));
  Estimate estimate{.value = value, .lower = value / factor, .method = method};
  if (std::isfinite(value * factor)) estimate.upper = value * factor;
  return estimate;
}

Estimate Difference(const Estimate& a, const Estimate& b) {
  if (!a.value) return Estimate::Undefined(a.reason);
  if (!b.value) return Estimate::Undefined(b.reason);
  const double value = *a.value - *b.value;
  if (!a.lower || !a.upper || !b.lower || !b.upper) return {.value = value};
  return {.value = value,
          .lower = value - std::sqrt(Square(*a.value - *a.lower) + Square(*b.upper - *b.value)),
          .upper = value + std::sqrt(Square(*a.upper - *a.value) + Square(*b.value - *b.lower)),
          .method = "newcombe"};
}

Estimate Clamped(Estimate estimate, double least, double most) {
  return Transformed(std::move(estimate), [&](double x) { return std::clamp(x, least, most); });
}

}  // namespace hindsight
