// What a series' history shows, at one time, of how long each kind of label takes.
#pragma once

#include <map>
#include <vector>

#include "lib/config/settings.h"
#include "lib/maturity/delay_curve.h"
#include "lib/maturity/rhythm.h"

namespace hindsight {

struct KindDelay {
  enum class Origin { kOwn, kBorrowed, kStated };

  Origin origin = Origin::kOwn;
  Time latest;  // The curves' clock, to the millisecond.
  // Perhaps one with a change of pace, then those fitted to ever longer stretches of recent
  // arrivals. Where they differ, the labelling process has changed.
  std::vector<DelayCurve> curves;
  std::vector<double> weights;  // One for each curve.
  double dispersion = 1;
  double rate = 0;  // Labels for each row of the side, in the end.

  const DelayCurve& longest() const { return curves.back(); }
};

using Rhythms = std::map<Feed, Rhythm>;
using Delays = std::map<LabelKind, KindDelay>;

// `feeds` are the history's. A feed that has lost most of its labels keeps the clock it had before.
Rhythms FindRhythms(const History& history, const std::map<Feed, Arrivals>& feeds, Duration horizon,
                    Time now);

// When a day's cohort will have been followed to the horizon.
Time ReadyAt(const History& history, Duration horizon);

// The monitor's curves. Until ReadyAt, those of missed positives are the stated one, if any.
Delays FitDelays(const History& history, const Rhythms& rhythms, const LabelSettings& settings,
                 Time now);

// A model's or a slice's own curves where it has the history for them, and the monitor's otherwise.
// A slice's labels are counted by the day, so it borrows the curves of quick feeds too.
Delays FitOrBorrowDelays(const History& history, bool slice, const Delays& monitor,
                         const Rhythms& rhythms, Duration horizon, Time now);

// The delays that labels really have, waits for a batch included, over the last two months or so.
DelayCurve CurveOfArrivals(const History& history, const LabelKind& kind, const KindDelay& delay,
                           Duration horizon);

// Whether a feed has been silent for well beyond its rhythm, while labels were due from it.
bool HasStalled(const History& history, const Feed& feed, const Rhythm& rhythm,
                const Delays& delays, Time now);

}  // namespace hindsight
