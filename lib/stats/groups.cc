#include "lib/stats/groups.h"

#include <algorithm>
#include <numeric>

#include "lib/stats/distributions.h"

namespace hindsight {
namespace {

Share ShareIn(const GroupRate& group) { return ShareOf(group.hits, group.misses); }

// Agresti and Caffo's, which is not 0 for a group that is all hits.
double RateVariance(const GroupRate& group) {
  if (group.rows() <= 0) return 0;
  const Share share = ShareIn(group);
  return Share{(share.value * share.rows + 1) / (share.rows + 2), share.rows + 2}.variance();
}

}  // namespace

GroupRate operator+(const GroupRate& a, const GroupRate& b) {
  return {a.hits + b.hits, a.misses + b.misses};
}

double LowerThanRestP(const GroupRate& group, const GroupRate& rest) {
  const Share a = ShareIn(group);
  const Share b = ShareIn(rest);
  return FisherLowerTail(std::round(a.value * a.rows), std::round((1 - a.value) * a.rows),
                         std::round(b.value * b.rows), std::round((1 - b.value) * b.rows));
}

std::vector<double> HolmAdjusted(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return p_values[i]; });
  std::vector<double> adjusted(p_values.size());
  double least = 0;
  double tests_left = p_values.size();
  for (const size_t i : order) {
    adjusted[i] = least = std::clamp(p_values[i] * tests_left--, least, 1.0);
  }
  return adjusted;
}

Gap WidestGap(std::span<const GroupRate> groups) {
  std::vector<size_t> present;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].rows() > 0) present.push_back(i);
  }
  if (present.size() < 2) return {Estimate::Undefined("under two values have such rows")};
  const auto [lowest, highest] =
      std::ranges::minmax(present, {}, [&](size_t i) { return ShareIn(groups[i]).value; });

  // The gap is the largest difference of any pair, so bound every pair at once (Bonferroni).
  const double pairs = present.size() * (present.size() - 1.0) / 2;
  const double z = NormalQuantile(1 - 0.025 / pairs);
  std::vector<Estimate> rates;
  rates.reserve(present.size());
  for (const size_t i : present) rates.push_back(Wilson(ShareIn(groups[i]), z));
  Estimate gap{.value = 0, .lower = 0, .upper = 0, .method = "newcombe_bonferroni"};
  for (const Estimate& a : rates) {
    for (const Estimate& b : rates) {
      if (&a == &b) continue;
      const Estimate difference = Difference(a, b);
      gap.value = std::max(gap.value, difference.value);
      gap.lower = std::max(gap.lower, difference.lower);
      gap.upper = std::max(gap.upper, difference.upper);
    }
  }
  return {gap, highest, lowest};
}

ChangeParts SplitChange(std::span<const GroupRate> before, std::span<const GroupRate> after) {
  const GroupRate all_before = std::accumulate(before.begin(), before.end(), GroupRate{});
  const GroupRate all_after = std::accumulate(after.begin(), after.end(), GroupRate{});
  // Measured from the overall rate, so that a group's part says whether its growth helped.
  const double overall = (ShareIn(all_before).value + ShareIn(all_after).value) / 2;
  ChangeParts parts;
  ChangeParts::Part sum;
  ChangeParts::Part variance;
  for (size_t i = 0; i < before.size(); ++i) {
    ChangeParts::Part& part = parts.by_group.emplace_back();
    const GroupRate& was = before[i];
    const GroupRate& is = after[i];
    if (was.rows() + is.rows() <= 0) continue;
    const double old_rate = ShareIn(was.rows() > 0 ? was : is).value;
    const double new_rate = ShareIn(is.rows() > 0 ? is : was).value;
    const double old_share = was.rows() / all_before.rows();
    const double new_share = is.rows() / all_after.rows();
    const double edge = (old_rate + new_rate) / 2 - overall;
    part = {(new_share - old_share) * edge, (old_share + new_share) / 2 * (new_rate - old_rate)};
    sum = {sum.mix + part.mix, sum.within + part.within};

    const bool in_both = was.rows() > 0 && is.rows() > 0;
    const double noise = RateVariance(was) + RateVariance(is);
    if (in_both) variance.within += Square((old_share + new_share) / 2) * noise;
    variance.mix +=
        Square(new_share - old_share) * noise / (in_both ? 4 : 1) +
        Square(edge) * (old_share / ShareIn(all_before).rows + new_share / ShareIn(all_after).rows);
  }
  parts.mix = Normal(sum.mix, variance.mix, "kitagawa");
  parts.within = Normal(sum.within, variance.within, "kitagawa");
  return parts;
}

}  // namespace hindsight
