#include "lib/stats/losses.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <optional>

#include "lib/stats/rates.h"

namespace hindsight {
namespace {

std::optional<Estimate> WhyNoLoss(const Table& table) {
  if (!table.probability) return Estimate::Undefined(kNotProbabilities);
  if (Confusion::Of(table).all().total <= 0) return Estimate::Undefined(kNoOutcomes);
  return std::nullopt;
}

Estimate MeanLoss(const Table& table, const LossSums& sums, double most) {
  if (auto absent = WhyNoLoss(table)) return *absent;
  return Clamped(MeanOf(sums, Confusion::Of(table).all()), 0, most);
}

// The variance of one row's outcome: by the bin's outcomes or its scores, whichever says more.
double OutcomeVariance(const CalibrationBin& bin) {
  const double observed = bin.positives / bin.rows;
  const double predicted = bin.score_sum / bin.rows;
  return std::max({0.0, observed * (1 - observed), predicted * (1 - predicted)});
}

Estimate NoisyDistance(double distance, double most_bias, double variance) {
  Estimate estimate = Normal(distance, variance, "normal_bias_bounded");
  *estimate.lower -= most_bias;
  return Clamped(std::move(estimate), 0, 1);
}

// The mean squared gap between each bin's share of positives and `target(bin)`.
Estimate MeanSquaredGap(const Table& table, const auto& target) {
  if (auto absent = WhyNoLoss(table)) return *absent;
  const Count all = Confusion::Of(table).all();
  double squares = 0;
  double noise = 0;
  double noisiest = 0;
  for (const CalibrationBin& bin : table.bins) {
    if (bin.rows <= 0) continue;
    squares += bin.rows * Square(bin.positives / bin.rows - target(bin));
    const double variance = OutcomeVariance(bin) / all.effective_rows();
    noise += variance;
    noisiest = std::max(noisiest, variance);
  }
  return Transformed(NoisyDistance(std::sqrt(squares / all.total), std::sqrt(noise), noisiest),
                     Square);
}

}  // namespace

double VarianceOfMean(const LossSums& sums, Count rows) {
  return (sums.sum_of_squares / rows.total - Square(sums.sum / rows.total)) /
         (rows.effective_rows() - 1);
}

Estimate MeanOf(const LossSums& sums, Count rows) {
  const double mean = sums.sum / rows.total;
  if (rows.effective_rows() < 1.5) return {.value = mean, .method = "mean"};
  return Normal(mean, VarianceOfMean(sums, rows), "normal");
}

Estimate Brier(const Table& table) { return MeanLoss(table, table.brier, 1); }

Estimate LogLoss(const Table& table) {
  return MeanLoss(table, table.log_loss, std::numeric_limits<double>::max());
}

Estimate Ece(const Table& table) {
  if (auto absent = WhyNoLoss(table)) return *absent;
  const Count all = Confusion::Of(table).all();
  double gaps = 0;
  double deviations = 0;
  double variance = 0;
  for (const CalibrationBin& bin : table.bins) {
    if (bin.rows <= 0) continue;
    gaps += std::abs(bin.positives - bin.score_sum);
    const double of_bin = bin.rows * all.weight * OutcomeVariance(bin) / Square(all.total);
    deviations += std::sqrt(of_bin);
    variance += of_bin;
  }
  return NoisyDistance(gaps / all.total, deviations * std::sqrt(2 / std::numbers::pi), variance);
}

Estimate BrierReliability(const Table& table) {
  return MeanSquaredGap(table, [](const CalibrationBin& bin) { return bin.score_sum / bin.rows; });
}

Estimate BrierResolution(const Table& table) {
  const double base_rate = Prevalence(Confusion::Of(table)).value.value_or(0);
  return MeanSquaredGap(table, [&](const CalibrationBin&) { return base_rate; });
}

Estimate BrierUncertainty(const Table& table) {
  if (auto absent = WhyNoLoss(table)) return *absent;
  const Estimate prevalence = Prevalence(Confusion::Of(table));
  Estimate estimate = Transformed(prevalence, [](double p) { return p * (1 - p); });
  if (*prevalence.lower < 0.5 && *prevalence.upper > 0.5) estimate.upper = 0.25;
  return estimate;
}

}  // namespace hindsight
