#include "lib/drift/distances.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hindsight {
namespace {

// Calls `visit(i, gap)` with the gap between the two distribution functions just after point i.
void VisitGaps(std::span<const Point> points, const auto& visit) {
  Point total;
  for (const Point& point : points) {
    total.reference += point.reference;
    total.current += point.current;
  }
  Point through;
  for (size_t i = 0; i + 1 < points.size(); ++i) {
    through.reference += points[i].reference;
    through.current += points[i].current;
    visit(i, std::abs(through.reference / total.reference - through.current / total.current));
  }
}

// In long double, where the square of any double is finite.
long double ReferenceDeviation(std::span<const Point> points) {
  const long double origin =
      std::ranges::find_if(points, [](const Point& point) { return point.reference > 0; })->value;
  long double rows = 0;
  long double sum = 0;
  for (const Point& point : points) {
    rows += point.reference;
    sum += point.reference * (point.value - origin);
  }
  long double squares = 0;
  for (const Point& point : points) {
    const long double deviation = point.value - origin - sum / rows;
    squares += point.reference * deviation * deviation;
  }
  return std::sqrt(squares / rows);
}

}  // namespace

std::vector<double> PsiTerms(std::span<const DriftBin> bins) {
  const DriftBin total = Total(bins);
  std::vector<double> terms;
  terms.reserve(bins.size());
  for (const DriftBin& bin : bins) {
    double then = bin.reference / total.reference;
    double now = bin.current / total.current;
    if (then == 0) then = std::min(0.5 / total.reference, now);
    if (now == 0) now = std::min(0.5 / total.current, then);
    terms.push_back(now == then ? 0 : (now - then) * std::log(now / then));
  }
  return terms;
}

double Psi(std::span<const DriftBin> bins) {
  const std::vector<double> terms = PsiTerms(bins);
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

double JensenShannon(std::span<const DriftBin> bins) {
  const DriftBin total = Total(bins);
  double divergence = 0;
  for (const DriftBin& bin : bins) {
    const double then = bin.reference / total.reference;
    const double now = bin.current / total.current;
    for (const double share : {then, now}) {
      if (share > 0) divergence += share * std::log2(2 * share / (then + now)) / 2;
    }
  }
  return std::sqrt(std::clamp(divergence, 0.0, 1.0));
}

double KolmogorovSmirnov(std::span<const Point> points) {
  double widest = 0;
  VisitGaps(points, [&](size_t, double gap) { widest = std::max(widest, gap); });
  return widest;
}

std::optional<double> Wasserstein(std::span<const Point> points) {
  const long double deviation = ReferenceDeviation(points);
  if (deviation == 0) return std::nullopt;
  long double area = 0;
  VisitGaps(points, [&](size_t i, double gap) {
    area += gap * (static_cast<long double>(points[i + 1].value) - points[i].value);
  });
  return static_cast<double>(area / deviation);
}

}  // namespace hindsight
