// What a simulated card-fraud stream looks like. docs/simulate.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lib/base/time.h"

namespace hindsight {

enum class DelayShape { kLognormal, kWeibull, kTwoHumped };

// The topic, or the stem of the file, that each kind of event goes to.
inline constexpr std::string_view kSimulatedPredictions = "predictions";
inline constexpr std::string_view kSimulatedReviews = "reviews";
inline constexpr std::string_view kSimulatedChargebacks = "chargebacks";
inline constexpr std::string_view kSimulatedLabels = "labels";  // Both, with `one_label_topic`.

struct Scenario {
  uint64_t seed = 1;
  Time start;
  double payments_per_day = 2000;
  double fraud_share = 0.05;
  bool weekly_rhythm = false;  // Weekends have half the traffic of weekdays.

  Time challenger_from = kForever;  // A second model scores every payment, and acts on none.
  Duration retrain_every{};         // The acting model takes a new name this often; 0 for never.

  DelayShape delay_shape = DelayShape::kLognormal;  // Of chargebacks.
  Duration median_delay = 18 * kDay;
  Duration batch_every{};  // Chargebacks wait for the next multiple of this; 0 for no wait.
  Duration horizon = 90 * kDay;
  bool one_label_topic = false;

  // Incidents. Each but the wave lasts from its time on.
  Time new_pattern = kForever;  // Fraud that the acting model cannot see: recall falls by 0.25.
  Time feature_shift = kForever;
  Time stall = kForever;  // No chargeback arrives.
  Time wave = kForever;   // Ten days of 2.5 times the fraud, caught as well as ever.
  Time delay_change = kForever;
  double delay_factor = 0.7;
  Time traffic_doubles = kForever;
};

// Half a year up to `now`, with a new fraud pattern in the last two weeks. Its predictions come to
// under 3 MiB in each of kDemoPartitions, when keyed by id.
Scenario DemoScenario(Time now);
inline constexpr int kDemoPartitions = 20;

// The score from which the acting model flags. It catches 80% of ordinary fraud.
double SimulatedThreshold(const Scenario& scenario);

// The `monitors` part of a config that reads the stream, as YAML.
std::string SimulatedConfig(const Scenario& scenario);

}  // namespace hindsight
