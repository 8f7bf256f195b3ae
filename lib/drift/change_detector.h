// Finds when a daily rate changed.
//
// Each day, every recent day is tried as the onset by a likelihood-ratio test of the rate since
// then against the rate before. The rate before is learnt from the series itself, and so is how
// much more than chance it varies from day to day, so a weekly rhythm raises no alarm. It keeps no
// state: the same days always give the same changes.
#pragma once

#include <span>
#include <vector>

#include "lib/base/time.h"

namespace hindsight {

struct DailyCount {
  Time day;
  double events = 0;
  double exposure = 0;  // The rows among which they could have happened. Above 0.
};

struct RateChange {
  Time onset;
  Time detected;      // The end of the day that showed it.
  double before = 0;  // Rates, each between this change and its neighbour.
  double after = 0;

  // False once later days have shown the change to be too small to matter.
  bool stands() const;
};

// `days` are in order. On a steady series, changes are on average at least `false_alarm_every`
// apart.
std::vector<RateChange> DetectChanges(std::span<const DailyCount> days, Duration false_alarm_every);

}  // namespace hindsight
