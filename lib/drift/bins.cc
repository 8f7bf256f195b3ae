#include "lib/drift/bins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>

#include "lib/base/text.h"

namespace hindsight {
namespace {

// How far from a reference of one value, relative to it, a value still counts as the same.
constexpr double kConstantTolerance = 1e-3;
// A pooled group with a smaller share than this cannot be credited to the category that names it.
constexpr double kLeastNamedShare = 0.005;

// Cuts on both sides of the tied value at an end of the reference, as no decile lies beyond it.
void CutAround(double value, double reach, std::vector<double>& cuts) {
  cuts.push_back(std::nextafter(value - reach, -HUGE_VAL));
  cuts.push_back(value + reach);
}

std::vector<double> DecileCuts(std::span<const Point> points) {
  std::vector<Point> seen;
  std::ranges::copy_if(points, std::back_inserter(seen),
                       [](const Point& point) { return point.reference > 0; });
  std::vector<double> cuts;
  if (seen.size() == 1) {
    CutAround(seen[0].value, kConstantTolerance * std::abs(seen[0].value), cuts);
    return cuts;
  }
  double rows = 0;
  for (const Point& point : seen) rows += point.reference;

  size_t at = 0;
  double through = seen[0].reference;
  for (int decile = 1; decile < 10; ++decile) {
    const double rank = (rows - 1) * decile / 10;
    while (at + 1 < seen.size() && through <= rank) through += seen[++at].reference;
    const double value = seen[at].value;
    const double neighbour = seen[at + 1 < seen.size() ? at + 1 : at - 1].value;
    if (seen[at].reference <= 1) {
      cuts.push_back(std::lerp(value, neighbour, rank - std::floor(rank)));
    } else if (at == 0 || at + 1 == seen.size()) {
      CutAround(value, std::abs(neighbour / 2 - value / 2), cuts);
    } else {
      cuts.push_back(std::midpoint(value, neighbour));
    }
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

// With as few digits as tell the cuts apart.
std::vector<std::string> SpellCuts(std::span<const double> cuts) {
  std::vector<std::string> spelled(cuts.size());
  for (int digits = 4; digits <= 17; ++digits) {
    for (size_t i = 0; i < cuts.size(); ++i) spelled[i] = fmt::format("{:.{}g}", cuts[i], digits);
    if (std::ranges::adjacent_find(spelled) == spelled.end()) break;
  }
  return spelled;
}

std::vector<DriftBin> BinsBetween(std::span<const double> cuts) {
  const std::vector<std::string> spelled = SpellCuts(cuts);
  std::vector<DriftBin> bins = {{.name = "up to " + spelled.front(), .up_to = cuts.front()}};
  for (size_t i = 1; i < cuts.size(); ++i) {
    bins.push_back({.name = fmt::format("{} to {}", spelled[i - 1], spelled[i]),
                    .above = cuts[i - 1],
                    .up_to = cuts[i]});
  }
  bins.push_back({.name = "over " + spelled.back(), .above = cuts.back()});
  return bins;
}

bool HasNoRows(const DriftBin& bin) { return bin.reference == 0 && bin.current == 0; }

// One bin for each group of either sketch, named by the side on which it has the larger share.
std::vector<DriftBin> GroupBins(const CategorySketch& reference, const CategorySketch& current) {
  const int level = std::max(reference.level(), current.level());
  const auto then = reference.GroupsAt(level);
  const auto now = current.GroupsAt(level);
  double reference_rows = 0;
  double current_rows = 0;
  for (const auto& [key, group] : then) reference_rows += group.count;
  for (const auto& [key, group] : now) current_rows += group.count;

  std::map<uint64_t, DriftBin> by_key;
  for (const auto& [key, group] : then)
    by_key[key] = {group.name, static_cast<double>(group.count)};
  for (const auto& [key, group] : now) {
    DriftBin& bin = by_key[key];
    bin.current = group.count;
    if (bin.current * reference_rows >= bin.reference * current_rows) bin.name = group.name;
  }
  std::vector<DriftBin> bins;
  bins.reserve(by_key.size());
  for (auto& [key, bin] : by_key) bins.push_back(std::move(bin));
  return bins;
}

}  // namespace

DriftBin Total(std::span<const DriftBin> bins) {
  DriftBin total;
  for (const DriftBin& bin : bins) {
    total.reference += bin.reference;
    total.current += bin.current;
  }
  return total;
}

std::vector<DriftBin> DecileBins(std::span<const Point> points) {
  std::vector<DriftBin> bins = BinsBetween(DecileCuts(points));
  auto bin = bins.begin();
  for (const Point& point : points) {
    while (bin->up_to && point.value > *bin->up_to) ++bin;
    bin->reference += point.reference;
    bin->current += point.current;
  }
  std::erase_if(bins, HasNoRows);
  return bins;
}

std::vector<DriftBin> CategoryBins(const FeatureSketch& reference, const FeatureSketch& current,
                                   size_t cap) {
  std::vector<DriftBin> bins = GroupBins(reference.categories, current.categories);
  const DriftBin total = Total(bins);
  const auto share = [&](const DriftBin& bin) {
    return (bin.reference + bin.current) / (total.reference + total.current);
  };
  const bool pooled = reference.categories.level() > 0 || current.categories.level() > 0;
  const auto unnamed = std::stable_partition(bins.begin(), bins.end(), [&](const DriftBin& bin) {
    return !pooled || bin.reference > kLeastNamedShare * total.reference ||
           bin.current > kLeastNamedShare * total.current;
  });
  std::ranges::stable_sort(bins.begin(), unnamed, std::greater(), share);

  const size_t named = std::min<size_t>(cap, unnamed - bins.begin());
  DriftBin other = Total(std::span(bins).subspan(named));
  other.name = kOtherName;
  bins.resize(named);
  bins.push_back(std::move(other));
  bins.push_back({std::string(kMissingName),
                  static_cast<double>(reference.missing + reference.wrong_type),
                  static_cast<double>(current.missing + current.wrong_type)});
  std::erase_if(bins, HasNoRows);
  return bins;
}

std::optional<double> UnseenRows(const CategorySketch& reference, const CategorySketch& current) {
  if (reference.level() > 0) return std::nullopt;
  double rows = 0;
  for (const DriftBin& bin : GroupBins(reference, current)) {
    if (bin.reference == 0) rows += bin.current;
  }
  return rows;
}

}  // namespace hindsight
