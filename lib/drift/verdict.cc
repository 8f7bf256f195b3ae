#include "lib/drift/verdict.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/drift/distances.h"
#include "lib/stats/distributions.h"

namespace hindsight {
namespace {

// The chance that noise alone gives a model any verdict in a day.
constexpr double kFalseVerdictsPerDay = 0.005;
// A window that slides is looked at all the time, which is like this many looks for each length.
constexpr double kLooksPerWindow = 4;
// Bins that expect fewer rows on the smaller side are pooled, for the chi-squared tail to hold.
constexpr double kLeastExpectedRows = 8;

std::vector<DriftBin> PoolSparse(std::span<const DriftBin> bins) {
  const DriftBin total = Total(bins);
  const double smaller_side =
      std::min(total.reference, total.current) / (total.reference + total.current);
  const auto sparse = [&](const DriftBin& bin) {
    return (bin.reference + bin.current) * smaller_side < kLeastExpectedRows;
  };
  std::vector<DriftBin> pooled;
  DriftBin pool;
  for (const DriftBin& bin : bins) {
    if (!sparse(bin)) {
      pooled.push_back({.reference = bin.reference, .current = bin.current});
      continue;
    }
    pool.reference += bin.reference;
    pool.current += bin.current;
    if (!sparse(pool)) pooled.push_back(std::exchange(pool, {}));
  }
  if (pool.reference + pool.current > 0) pooled.push_back(pool);
  return pooled;
}

double GTestP(std::span<const DriftBin> bins) {
  if (bins.size() < 2) return 1;
  const DriftBin total = Total(bins);
  const auto term = [](double rows, double expected) {
    return rows > 0 ? rows * std::log(rows / expected) : 0;
  };
  double half_g = 0;
  for (const DriftBin& bin : bins) {
    const double share = (bin.reference + bin.current) / (total.reference + total.current);
    half_g +=
        term(bin.reference, share * total.reference) + term(bin.current, share * total.current);
  }
  return half_g > 0 ? ChiSquaredTail(2 * half_g, bins.size() - 1.0) : 1;
}

}  // namespace

Criteria Criteria::For(const MonitorSettings& settings, const Window& window) {
  // Values and absence for each feature, the scores, and the tail, rates and correlation.
  const double checks = 2 * settings.features.size() + settings.classes.size() + 5;
  const double looks = std::max(1.0, kLooksPerWindow / ToDays(window.length.value_or(kDay)));
  return {settings.drift.psi, kFalseVerdictsPerDay / (checks * looks * settings.windows.size())};
}

bool BinsDiffer(std::span<const DriftBin> bins, const Criteria& criteria) {
  if (Psi(bins) <= criteria.psi) return false;
  const std::vector<DriftBin> pooled = PoolSparse(bins);
  const DriftBin total = Total(pooled);
  const double from_noise = (pooled.size() - 1) * (1 / total.reference + 1 / total.current);
  return Psi(pooled) - from_noise > criteria.psi && GTestP(pooled) < criteria.level;
}

bool RatesDiffer(Share reference, Share current, const Criteria& criteria) {
  if (reference.value == current.value) return false;
  if (Square(Logit(current.value) - Logit(reference.value)) <= criteria.psi) return false;
  const std::array<DriftBin, 2> bins = {
      {{"", reference.value * reference.rows, current.value * current.rows},
       {"", (1 - reference.value) * reference.rows, (1 - current.value) * current.rows}}};
  return GTestP(bins) < criteria.level;
}

}  // namespace hindsight
