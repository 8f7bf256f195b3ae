// When a feed delivers: in a steady flow, in batches, or on a cycle.
#pragma once

#include <vector>

#include "lib/maturity/history.h"

namespace hindsight {

struct Rhythm {
  Time latest = kNever;  // The end of the last hour with a label.

  // First the feed's clock: the end of its last real delivery, which a stray label is not. Then,
  // whole days apart, the earlier times at which it stood at the same point of its rhythm.
  std::vector<Time> checkpoints;

  Duration usual_quiet{};    // The longest silence that it has come back from more than once.
  bool falls_short = false;  // Labels still come, but most of those due since the clock have not.

  Time clock() const { return checkpoints.front(); }
  // Whether a silence from the clock to `now` is well beyond the usual.
  bool Overdue(Time now) const;
  // For labels that are counted by whole days: the checkpoints at the midnights after them.
  Rhythm ByWholeDays(Time now) const;
};

// From the labels before `now`. It has no checkpoints if there are none.
Rhythm FindRhythm(const Arrivals& feed, Time now);

}  // namespace hindsight
