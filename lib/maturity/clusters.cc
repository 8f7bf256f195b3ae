#include "lib/maturity/clusters.h"

#include <algorithm>
#include <array>
#include <optional>

#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

constexpr std::array kEachCell = {&Cells::tp, &Cells::fp, &Cells::fn, &Cells::tn};

// How the metric moves with each cell. None where it is undefined or at the end of its range.
std::optional<Cells> Gradient(const Metric& metric, const Cells& cells) {
  const auto value = [&](const Cells& at) {
    return Compute(metric, {.cells = at, .variances = at, .probability = false}).value;
  };
  const std::optional<double> base = value(cells);
  if (!base || *base == 0 || *base == 1) return std::nullopt;
  Cells gradient;
  for (double Cells::*cell : kEachCell) {
    if (cells.*cell <= 0) continue;
    Cells moved = cells;
    const double step = 1e-5 * cells.*cell;
    moved.*cell += step;
    gradient.*cell = (value(moved).value_or(*base) - *base) / step;
  }
  return gradient;
}

// (t / z)^2: a variance taken from few groups is itself unsure.
double FewGroupsPenalty(double groups) {
  const double freedom = std::max(1.0, groups - 1);
  const double z2 = Square(kZ95);
  return Square(1 + (z2 + 1) / (4 * freedom) +
                (5 * Square(z2) + 16 * z2 + 3) / (96 * Square(freedom)));
}

}  // namespace

double DesignEffect(const Metric& metric, const Cells& cells, const Cells& independent,
                    std::span<const Cells> groups) {
  const Cells gradient = Gradient(metric, cells).value_or(Cells{.tp = 1, .fn = 1});
  Cells grouped;
  double sum = 0;
  double squares = 0;
  double informative = 0;
  for (const Cells& group : groups) {
    double pull = 0;
    for (double Cells::*cell : kEachCell) {
      pull += gradient.*cell * group.*cell;
      grouped.*cell += group.*cell;
    }
    sum += pull;
    squares += Square(pull);
    informative += pull != 0 ? 1 : 0;
  }
  double plain = 0;
  double without_entity = 0;
  for (double Cells::*cell : kEachCell) {
    if (cells.*cell <= 0) continue;
    const double part = Square(gradient.*cell) * independent.*cell;
    plain += part;
    without_entity += part * std::max(0.0, 1 - grouped.*cell / cells.*cell);
  }
  if (plain <= 0 || informative == 0) return 1;
  const auto count = static_cast<double>(groups.size());
  const double effect =
      ((squares - Square(sum) / count) * count / (count - 1) + without_entity) / plain;
  // Only the excess over independent rows is estimated, so only it pays the penalty.
  return 1 + std::max(0.0, effect - 1) * FewGroupsPenalty(informative);
}

void AllowForClusters(std::span<const Cells> groups, Table& table) {
  if (groups.empty()) return;
  Cells& variances = table.variances;
  const double positives = DesignEffect(*FindMetric("recall"), table.cells, variances, groups);
  const double negatives = DesignEffect(*FindMetric("specificity"), table.cells, variances, groups);
  variances = {variances.tp * positives, variances.fp * negatives, variances.fn * positives,
               variances.tn * negatives};
}

}  // namespace hindsight
