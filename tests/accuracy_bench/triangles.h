// Simulated fraud as counts alone: far cheaper than events, for many runs.
#pragma once

#include <cstdint>
#include <string_view>

#include "lib/maturity/history.h"

namespace hindsight {

// Incidents are in days before the end; 0 for none.
struct CountScenario {
  enum class Shape { kLognormal, kWeibull, kTwoHumped };

  std::string_view name;
  double frauds_per_day = 100;
  int days = 180;
  Shape shape = Shape::kLognormal;
  double spread = 0.55;  // Of the lognormal's logarithm. Its median is 18 days.
  double batch_days = 0;
  bool monthly_batches = false;  // On the first of the month.
  bool weekday_batches = false;
  double batched_share = 1;
  double fall = 0;        // Recall goes from 0.80 to 0.55, as caught fraud turns into missed.
  double added_fall = 0;  // The same, by new fraud on top of the old.
  double stall = 0;
  double wave = 0;
  double wave_factor = 2.5;
  double delay_change = 0;
  double delay_factor = 1;
  double traffic_doubles = 0;
  bool weekly_rhythm = false;
};

struct CountStream {
  History history;
  Time now;
  Span window;  // The last 30 days, from a midnight.
  double true_recall = 0;
};

inline constexpr Duration kCountHorizon = 90 * kDay;

// The stream ends on a day and at an hour that the seed picks.
CountStream SimulateCounts(const CountScenario& scenario, uint64_t seed);

}  // namespace hindsight
