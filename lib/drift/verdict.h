// A verdict needs both an effect that matters and more than sampling noise.
#pragma once

#include <span>

#include "lib/config/settings.h"
#include "lib/drift/bins.h"
#include "lib/stats/intervals.h"

namespace hindsight {

// With fewer rows on either side there is no verdict.
inline constexpr double kLeastDriftRows = 50;

struct Criteria {
  // Shares one budget of false verdicts a day among a model's windows and checks.
  static Criteria For(const MonitorSettings& settings, const Window& window);

  double psi = 0;    // The least effect.
  double level = 0;  // The p-value under which a difference is more than noise.
};

// Whether the bins differ by the least effect, net of what noise adds to PSI, and by a G-test.
bool BinsDiffer(std::span<const DriftBin> bins, const Criteria& criteria);

// The same for a rate, whose PSI is tiny however far a rare class moves. Its odds must change by
// a factor of exp(sqrt(psi)), 1.37 by default: the shift of that many standard deviations has
// this PSI.
bool RatesDiffer(Share reference, Share current, const Criteria& criteria);

}  // namespace hindsight
