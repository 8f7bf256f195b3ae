#include "lib/simulate/scenario.h"

#include <fmt/core.h>

#include <cmath>

#include "lib/simulate/scores.h"

namespace hindsight {

Scenario DemoScenario(Time now) {
  const Time today = Floor(now, kDay);
  return {.start = today - 180 * kDay,
          .payments_per_day = 1000,
          .fraud_share = 0.08,
          .challenger_from = today - 35 * kDay,
          .median_delay = 15 * kDay,
          .horizon = 60 * kDay,
          .new_pattern = today - 14 * kDay,
          .feature_shift = today - 4 * kDay};
}

double SimulatedThreshold(const Scenario& scenario) {
  constexpr double kNormalQuantile80 = 0.8416212;
  return RoundedScore(CalibratedScore(kActingSeparation - kNormalQuantile80, kActingSeparation,
                                      scenario.fraud_share));
}

std::string SimulatedConfig(const Scenario& scenario) {
  const std::string sources = scenario.one_label_topic
                                  ? fmt::format("topic: {}", kSimulatedLabels)
                                  : fmt::format(
                                        "sources:\n"
                                        "        review: {{topic: {}}}\n"
                                        "        chargeback: {{topic: {}}}",
                                        kSimulatedReviews, kSimulatedChargebacks);
  return fmt::format(
      R"(monitors:
  - name: simulated-card-fraud
    predictions:
      topic: {}
      fields: {{acting: acting, amount: amount, entity: account}}
    labels:
      {}
      horizon: {}
      silence: {{held: unknown, passed: negative}}
    threshold: {:.6f}
    threshold_note: set to catch 80% of the simulated fraud
    slices: [country]
    features: {{amount: numeric, account_age: numeric, channel: categorical}}
    objectives: {{recall: {{at_least: 0.7}}}}
    costs: {{fp: 5, fn: 100}}
    review_capacity: {:.0f}
)",
      kSimulatedPredictions, sources, FormatDuration(scenario.horizon),
      SimulatedThreshold(scenario),
      std::ceil(2 * scenario.fraud_share * scenario.payments_per_day));
}

}  // namespace hindsight
