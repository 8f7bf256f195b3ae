// Changes in how numeric features move together, which no single feature's distribution shows.
#pragma once

#include <string>
#include <vector>

#include "lib/drift/verdict.h"
#include "lib/sketch/feature_tally.h"

namespace hindsight {

struct CorrelationShift {
  std::string first;  // Field paths.
  std::string second;
  double reference = 0;  // Pearson's, of the values' SignedLog.
  double current = 0;
  double psi = 0;  // Between two bivariate normals with these correlations.
  bool drifted = false;
};

// Drifted pairs first, then by falling effect. Left out are pairs with too few rows, and those
// where a feature's own spread has changed: one wild value can do that to any correlation.
std::vector<CorrelationShift> CompareCorrelations(const std::vector<Feature>& features,
                                                  const FeatureTally& reference,
                                                  const FeatureTally& current,
                                                  const Criteria& criteria);

}  // namespace hindsight
