// The bins over which a reference and a window are compared.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/drift/distribution.h"
#include "lib/sketch/feature_sketch.h"

namespace hindsight {

struct DriftBin {
  std::string name;
  double reference = 0;  // Rows.
  double current = 0;
  // Of numbers: above < value <= up_to, where the bin has such an end.
  std::optional<double> above;
  std::optional<double> up_to;
};

// The rows of all the bins together.
DriftBin Total(std::span<const DriftBin> bins);

// The reference's deciles. Around a tied value the cuts lie halfway to its neighbours, so that
// rounding noise moves no row. Needs reference rows.
std::vector<DriftBin> DecileBins(std::span<const Point> points);

// The `cap` commonest categories, commonest first, then `(other)` and `(missing)`.
std::vector<DriftBin> CategoryBins(const FeatureSketch& reference, const FeatureSketch& current,
                                   size_t cap);

// Rows of `current` in categories that the reference lacks. None once the reference has more
// categories than it can tell apart.
std::optional<double> UnseenRows(const CategorySketch& reference, const CategorySketch& current);

}  // namespace hindsight
