// What one feature of one row costs a tally, by kind of feature and size of pane.
#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <functional>
#include <random>
#include <string>

#include "lib/sketch/feature_tally.h"

namespace hindsight {
namespace {

constexpr size_t kRows = 100'000;

struct Workload {
  std::string name;
  size_t features;
  bool numeric;
  std::function<double(double)> from_normal;
};

EventBatch MakeRows(const Workload& workload) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  EventBatch batch;
  for (size_t row = 0; row < kRows; ++row) {
    batch.predictions.push_back({.id = {random(), random()},
                                 .first_feature = static_cast<uint32_t>(batch.features.size())});
    for (size_t i = 0; i < workload.features; ++i) {
      const double value = workload.from_normal(normal(random));
      batch.features.push_back(
          workload.numeric
              ? FeatureValue{.kind = FeatureValue::Kind::kNumber, .number = value}
              : FeatureValue{.kind = FeatureValue::Kind::kCategory,
                             .category = batch.Keep(fmt::format("c{}", std::lround(value)))});
    }
  }
  return batch;
}

double NanosecondsEach(const Workload& workload, const EventBatch& batch, size_t pane_rows) {
  MonitorSettings settings;
  for (size_t i = 0; i < workload.features; ++i) {
    settings.features.push_back({fmt::format("features.column_{}", i), workload.numeric});
  }
  const std::clock_t start = std::clock();
  for (size_t first = 0; first < kRows; first += pane_rows) {
    FeatureTally pane;
    for (size_t row = first; row < first + pane_rows; ++row)
      pane.Add(settings, batch, batch.predictions[row]);
    pane.Settle();
  }
  return 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
         (kRows * workload.features);
}

void PrintCosts() {
  fmt::print(
      "| ns a feature a row, in panes of | 200 rows | 5,000 | 100,000 |\n|---|---|---|---|\n");
  for (const Workload& workload :
       {Workload{"16 normal", 16, true, [](double z) { return z; }},
        Workload{"50 normal", 50, true, [](double z) { return z; }},
        Workload{"50 amounts in cents", 50, true,
                 [](double z) { return std::round(5000 * std::exp(z)) / 100; }},
        Workload{"50 small counts", 50, true, [](double z) { return std::floor(std::exp(z)); }},
        Workload{"50 of about 20 categories", 50, false, [](double z) { return 3 * z; }},
        Workload{"10 of thousands of categories", 10, false, [](double z) { return 2000 * z; }}}) {
    const EventBatch batch = MakeRows(workload);
    fmt::print("| {} |", workload.name);
    for (const size_t pane_rows : {200, 5000, 100'000})
      fmt::print(" {:.0f} |", NanosecondsEach(workload, batch, pane_rows));
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace hindsight

int main() { hindsight::PrintCosts(); }
