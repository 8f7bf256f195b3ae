// How far a window lies from its reference. Each needs rows on both sides.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/drift/bins.h"
#include "lib/drift/distribution.h"

namespace hindsight {

// Each bin's part of the population stability index. A bin that is empty on one side is given half
// a row there, but never a larger share than it has on the other.
std::vector<double> PsiTerms(std::span<const DriftBin> bins);
double Psi(std::span<const DriftBin> bins);

// The distance, not the divergence, in base 2: from 0 to 1.
double JensenShannon(std::span<const DriftBin> bins);

double KolmogorovSmirnov(std::span<const Point> points);

// In the reference's standard deviations. None when it is constant.
std::optional<double> Wasserstein(std::span<const Point> points);

}  // namespace hindsight
