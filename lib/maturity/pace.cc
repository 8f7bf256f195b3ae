#include "lib/maturity/pace.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

constexpr std::array<size_t, 5> kDaysSinceChange = {20, 30, 40, 50, 65};
constexpr double kChangePrior = 0.1;
constexpr double kLogFactorStep = 0.06;
constexpr int kFactorSteps = 10;  // To each side of 1.
constexpr double kLogFactorSpread = 0.3;

// A day's labels as they stood at three ages, the last of them its present one.
struct Growth {
  std::array<int64_t, 3> ages{};
  std::array<double, 3> labels{};
};

std::vector<Growth> GrowthOfDays(ChainLadder& ladder, size_t days) {
  const std::span<const Time> checkpoints = ladder.checkpoints();
  std::vector<Growth> found;
  for (size_t age = 0; age < days; ++age) {
    Growth growth;
    for (size_t part = 0; part < growth.ages.size(); ++part) {
      constexpr std::array kShareOfAgeBack = {0.6, 0.3, 0.0};
      const Time time = checkpoints.front() - std::lround(age * kShareOfAgeBack[part]) * kDay;
      const size_t checkpoint =
          std::ranges::lower_bound(checkpoints, time, std::greater()) - checkpoints.begin();
      growth.ages[part] = -1;
      if (checkpoint == checkpoints.size()) continue;
      growth.ages[part] = age - (checkpoints.front() - checkpoints[checkpoint]) / kDay;
      if (growth.ages[part] >= 0)
        growth.labels[part] = ladder.Diagonal(checkpoint)[growth.ages[part]];
    }
    if (growth.labels.back() > 0) found.push_back(growth);
  }
  return found;
}

double LogLikelihood(std::span<const Growth> days, const DelayCurve& curve, double factor) {
  // Keeps one label from ruling out a curve that is itself only an estimate.
  constexpr double kLeastChance = 0.01;
  double sum = 0;
  for (const Growth& day : days) {
    const double now = std::max(curve.AtAge(day.ages.back(), factor), 1e-9);
    double share = 0;
    double labels = 0;
    for (size_t part = 0; part < day.ages.size(); ++part) {
      const double reached = std::clamp(curve.AtAge(day.ages[part], factor) / now, share, 1.0);
      const double next = part + 1 == day.ages.size() ? 1 : reached;
      if (day.labels[part] > labels) {
        sum += (day.labels[part] - labels) * std::log(next - share + kLeastChance);
      }
      share = next;
      labels = day.labels[part];
    }
  }
  return sum;
}

struct ChangeEvidence {
  double odds = 0;  // Of a change against none.
  DelayCurve curve;
};

std::optional<ChangeEvidence> WeighChange(ChainLadder& ladder, size_t days, double dispersion) {
  constexpr double kLeastLabels = 50;
  const std::vector<Growth> young = GrowthOfDays(ladder, days);
  const DelayCurve old = ladder.Fit((static_cast<int64_t>(days) + 90) * kDay, 0, days);
  double labels = 0;
  for (const Growth& day : young) labels += day.labels.back();
  const double old_labels = old.labels() - labels;
  if (std::min(labels, old_labels) < kLeastLabels) return std::nullopt;

  // The old curve has an error too.
  const double discount = old_labels / (old_labels + labels) / dispersion;
  const double unchanged = LogLikelihood(young, old, 1);
  double odds = 0;
  double priors = 0;
  double mean = 0;
  for (int step = -kFactorSteps; step <= kFactorSteps; ++step) {
    const double log_factor = step * kLogFactorStep;
    const double prior = std::exp(-Square(log_factor / kLogFactorSpread) / 2);
    const double gain = discount * (LogLikelihood(young, old, std::exp(log_factor)) - unchanged);
    // Strong evidence is compressed, in order, to stay finite.
    const double weight = prior * std::exp(gain < 300 ? gain : 300 + 30 * std::log(gain / 300));
    priors += prior;
    odds += weight;
    mean += weight * log_factor;
  }
  return ChangeEvidence{odds / priors, old.Stretched(days, std::exp(mean / odds), labels)};
}

}  // namespace

std::optional<PaceChange> FindPaceChange(ChainLadder& ladder, double dispersion) {
  std::optional<ChangeEvidence> best;
  double odds = 0;
  for (const size_t days : kDaysSinceChange) {
    if (days > ladder.ages()) break;  // Every cohort still due would be on the new pace.
    std::optional<ChangeEvidence> evidence = WeighChange(ladder, days, dispersion);
    if (!evidence) continue;
    odds += kChangePrior * evidence->odds / kDaysSinceChange.size();
    if (!best || evidence->odds > best->odds) best = std::move(evidence);
  }
  if (!best) return std::nullopt;
  return PaceChange{odds / (1 + odds), std::move(best->curve)};
}

}  // namespace hindsight
