#include "lib/drift/distribution.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "lib/join/stratum.h"

namespace hindsight {
namespace {

using Atom = Distribution::Atom;

// Shares of all rows. Above the first a bucket is spread over its part of the sample. Above the
// second the comparison keeps that detail, which is then worth more than the sample's noise.
constexpr double kSampledShare = 0.0025;
constexpr double kCrowdedShare = 0.05;

// Takes from the front of `items` those whose key is in this bucket.
template <typename T>
std::span<const T> TakeBucket(std::span<const T>& items, uint64_t bucket, int level) {
  const auto end =
      std::ranges::find_if(items, [&](const T& item) { return item.key >> level > bucket; });
  const std::span<const T> taken(items.begin(), end);
  items = items.subspan(taken.size());
  return taken;
}

double RowsOf(std::span<const Atom> atoms) {
  double rows = 0;
  for (const Atom& atom : atoms) rows += atom.rows;
  return rows;
}

void Append(uint64_t key, double rows, std::vector<Atom>& atoms) {
  if (atoms.empty() || atoms.back().key != key) atoms.push_back({key, 0});
  atoms.back().rows += rows;
}

// The key that stands for a bucket of a feature. At the ends it is the extreme itself, since an
// outlier or a sentinel such as 999999 can be most of a Wasserstein distance.
uint64_t KeyFor(const NumberSketch& sketch, uint64_t bucket) {
  const ScoreSketch& histogram = sketch.histogram();
  for (const uint64_t extreme : {sketch.lowest_key(), sketch.highest_key()}) {
    if (extreme >> histogram.level() == bucket) return extreme;
  }
  return histogram.MiddleKey(bucket);
}

void SortAndPool(std::vector<Point>& points) {
  if (!std::ranges::is_sorted(points, {}, &Point::value)) {
    std::ranges::stable_sort(points, {}, &Point::value);
  }
  size_t kept = 0;
  for (const Point& point : points) {
    if (kept > 0 && points[kept - 1].value == point.value) {
      points[kept - 1].reference += point.reference;
      points[kept - 1].current += point.current;
    } else {
      points[kept++] = point;
    }
  }
  points.resize(kept);
}

}  // namespace

Distribution Distribution::Of(const NumberSketch& sketch) {
  Distribution result{.level = sketch.histogram().level()};
  for (const auto& bucket : sketch.histogram().entries()) result.rows += bucket.count;
  result.telling_rows = result.rows;

  std::vector<NumberSketch::Draw> by_key;
  if (result.level > 0) by_key.assign(sketch.sample().begin(), sketch.sample().end());
  std::ranges::sort(by_key, {}, &NumberSketch::Draw::key);
  std::span<const NumberSketch::Draw> sample = by_key;

  for (const auto& bucket : sketch.histogram().entries()) {
    const auto draws = TakeBucket(sample, bucket.key, result.level);
    const double rows = bucket.count;
    if (draws.empty() || rows < kSampledShare * result.rows) {
      Append(KeyFor(sketch, bucket.key), rows, result.atoms);
      continue;
    }
    for (const auto& draw : draws) Append(draw.key, rows / draws.size(), result.atoms);
    if (rows > kCrowdedShare * result.rows && draws.front().key != draws.back().key) {
      result.telling_rows = by_key.size();
    }
  }
  return result;
}

Distribution Distribution::OfScores(const ScoreSketch& sketch, bool flagged_only) {
  Distribution result{.level = sketch.level(), .sees_peaks = sketch.exact()};
  for (const auto& entry : sketch.entries()) {
    const Stratum stratum = Stratum::Of(entry.column);
    if (stratum.weighted || (flagged_only && !stratum.flagged)) continue;
    Append(sketch.MiddleKey(entry.key), entry.count, result.atoms);
  }
  result.telling_rows = result.rows = RowsOf(result.atoms);
  return result;
}

std::vector<Point> Align(const Distribution& reference, const Distribution& current,
                         const ScoreScale& scale) {
  const int level = std::max(reference.level, current.level);
  const bool sees_peaks = reference.sees_peaks && current.sees_peaks;
  const auto first_key = [](std::span<const Atom> atoms) {
    return atoms.empty() ? UINT64_MAX : atoms.front().key;
  };
  const auto last_key = [](std::span<const Atom> atoms) {
    return atoms.empty() ? 0 : atoms.back().key;
  };

  std::vector<Point> points;
  std::span<const Atom> reference_left = reference.atoms;
  std::span<const Atom> current_left = current.atoms;
  while (!reference_left.empty() || !current_left.empty()) {
    const uint64_t lowest = std::min(first_key(reference_left), first_key(current_left));
    const auto then = TakeBucket(reference_left, lowest >> level, level);
    const auto now = TakeBucket(current_left, lowest >> level, level);
    const bool crowded =
        RowsOf(then) > kCrowdedShare * reference.rows || RowsOf(now) > kCrowdedShare * current.rows;
    if (crowded && sees_peaks) {
      for (const Atom& atom : then) points.push_back({scale.Score(atom.key), atom.rows, 0});
      for (const Atom& atom : now) points.push_back({scale.Score(atom.key), 0, atom.rows});
    } else {
      const uint64_t middle = std::midpoint(lowest, std::max(last_key(then), last_key(now)));
      points.push_back({scale.Score(middle), RowsOf(then), RowsOf(now)});
    }
  }
  SortAndPool(points);
  return points;
}

}  // namespace hindsight
