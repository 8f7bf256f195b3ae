#include "lib/maturity/design_effect.h"

#include <algorithm>
#include <array>
#include <optional>

#include "lib/stats/distributions.h"
#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

constexpr Cells kOfPositives = {.tp = 1, .fn = 1};

double SumOverCells(const auto& term) {
  double sum = 0;
  for (double Cells::*cell : kEachCell) sum += term(cell);
  return sum;
}

// How the metric moves with each cell. None where it is undefined or at the end of its range.
std::optional<Cells> Gradient(const Metric& metric, const Cells& cells) {
  const auto value = [&](const Cells& at) {
    return Compute(metric, {.cells = at, .variances = at, .probability = false}).value;
  };
  const std::optional<double> base = value(cells);
  if (!base || *base == 0 || *base == 1) return std::nullopt;
  Cells gradient;
  for (double Cells::*cell : kEachCell) {
    Cells moved = cells;
    const double step = 1e-5 * std::max(1.0, cells.*cell);
    moved.*cell += step;
    gradient.*cell = (value(moved).value_or(*base) - *base) / step;
  }
  return gradient;
}

double VarianceOf(const Cells& gradient, const Cells& variances) {
  return SumOverCells([&](auto cell) { return Square(gradient.*cell) * variances.*cell; });
}

// (t / z)^2: a variance taken from few groups is itself unsure.
double FewGroupsPenalty(size_t groups) {
  static const auto by_groups = [] {
    std::array<double, kEntityGroups + 1> penalties{};
    for (size_t count = 0; count < penalties.size(); ++count) {
      const double freedom = std::max(1.0, static_cast<double>(count) - 1);
      penalties[count] = Square(StudentQuantile(freedom, 0.975) / kZ95);
    }
    return penalties;
  }();
  return by_groups[groups];
}

double AddedByClusters(const Cells& gradient, const Weighed& weighed) {
  Cells grouped;
  double sum = 0;
  double squares = 0;
  size_t informative = 0;
  for (const Cells& group : weighed.groups) {
    const double pull = SumOverCells([&](auto cell) { return gradient.*cell * group.*cell; });
    grouped += group;
    sum += pull;
    squares += Square(pull);
    informative += pull != 0 ? 1 : 0;
  }
  if (informative == 0) return 0;
  // Rows with no entity are independent, and in no group.
  const double if_independent = SumOverCells([&](auto cell) {
    const double rows = weighed.table.cells.*cell;
    return rows > 0 ? Square(gradient.*cell) * weighed.independent.*cell * grouped.*cell / rows : 0;
  });
  const auto count = static_cast<double>(weighed.groups.size());
  const double jackknife = (squares - Square(sum) / count) * count / (count - 1);
  return std::max(0.0, jackknife - if_independent) * FewGroupsPenalty(informative);
}

bool IsReweighted(const SideSummary& side) {
  return side.method == SideSummary::Method::kAudit ||
         side.method == SideSummary::Method::kReweighted;
}

// The weights of a side sum to its rows, so only how a row differs from the side's mean adds noise.
double SavedByKnownTotal(const Cells& gradient, const SideSummary& side) {
  const double rows = SumOverCells([&](auto cell) { return side.cells.*cell; });
  if (!IsReweighted(side) || rows <= 0) return 0;
  Cells extra;  // The variance that comes of weights above 1.
  for (double Cells::*cell : kEachCell) extra.*cell = side.variances.*cell - side.cells.*cell;
  // A small sample may miss a class, so each gets two rows more (Agresti and Coull 1998).
  const double weight = 1 + SumOverCells([&](auto cell) { return extra.*cell; }) / rows;
  const double flagged = (side.cells.tp + side.cells.fp) / rows;
  const auto padding = [&](double Cells::*cell) {
    return 2 * weight * (cell == &Cells::tp || cell == &Cells::fp ? flagged : 1 - flagged);
  };
  const double mean =
      SumOverCells([&](auto cell) { return gradient.*cell * (side.cells.*cell + padding(cell)); }) /
      (rows + 4 * weight);
  const double centred = SumOverCells([&](auto cell) {
    return Square(gradient.*cell - mean) * (extra.*cell + padding(cell) * (weight - 1));
  });
  return std::max(0.0, VarianceOf(gradient, extra) - centred);
}

}  // namespace

void AllowForClusters(Weighed& weighed) {
  if (weighed.groups.empty()) return;
  const auto effect = [&](std::string_view key) {
    const Cells gradient = Gradient(*FindMetric(key), weighed.table.cells).value_or(kOfPositives);
    const double plain = VarianceOf(gradient, weighed.independent);
    return plain > 0 ? 1 + AddedByClusters(gradient, weighed) / plain : 1;
  };
  const double positives = effect("recall");
  const double negatives = effect("specificity");
  const Cells& plain = weighed.independent;
  weighed.table.variances = {plain.tp * positives, plain.fp * negatives, plain.fn * positives,
                             plain.tn * negatives};
}

bool HasDesign(const Weighed& weighed) {
  return !weighed.groups.empty() || std::ranges::any_of(weighed.sides, IsReweighted);
}

double DesignEffect(const Metric& metric, const Weighed& weighed) {
  const std::optional<Cells> own = Gradient(metric, weighed.table.cells);
  const Cells gradient = own.value_or(kOfPositives);
  const double plain = VarianceOf(gradient, weighed.independent);
  if (plain <= 0) return 1;
  double variance = plain + AddedByClusters(gradient, weighed);
  if (!own) return variance / plain;
  for (const SideSummary& side : weighed.sides) variance -= SavedByKnownTotal(gradient, side);
  return variance / plain;
}

}  // namespace hindsight
