#include "lib/report/sections/expected_gap_section.h"

#include <array>
#include <string>
#include <vector>

#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

constexpr Family kExpectedGap{
    "hindsight_expected_gap", "monitor, model, window, metric",
    "The estimated figure less the expected one: a sign of concept drift."};

constexpr std::array kExpectedFamilies = {&kExpectedGap};

struct ExpectedGap {
  std::string model;
  std::string window;
  std::string_view metric;
  Estimate gap;
};

class ExpectedGapSection : public Section {
 public:
  explicit ExpectedGapSection(std::vector<ExpectedGap> gaps) : gaps_(std::move(gaps)) {}

  void WriteJson(JsonWriter& json) const override {
    json.Objects("expected_gaps", gaps_, [&](const ExpectedGap& one) {
      json.Field("model", one.model);
      json.Field("window", one.window);
      json.Field("metric", one.metric);
      json.Members(one.gap);
    });
  }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    for (const ExpectedGap& one : gaps_) {
      out.Add(kExpectedGap, {labels.front(), one.model, one.window, one.metric}, one.gap.value);
    }
  }

 private:
  std::vector<ExpectedGap> gaps_;
};

}  // namespace

absl::Status AddExpectedGaps(MonitorReport& report) {
  if (!report.reading->settings().estimate) return absl::OkStatus();
  std::vector<ExpectedGap> gaps;
  for (const View& estimated : report.views) {
    const ViewKey& key = estimated.key;
    if (key.basis != Basis::kEstimated) continue;
    const View* expected = report.Find(key.selection.model, key.window.name, Basis::kExpected);
    if (expected == nullptr) continue;
    for (const std::string_view metric : {"precision", "recall", "auc", "brier"}) {
      const Estimate* with_labels = estimated.Find(metric);
      const Estimate* by_scores = expected->Find(metric);
      if (with_labels == nullptr || !with_labels->has_interval() || !by_scores->has_interval())
        continue;
      gaps.push_back(
          {key.selection.model, key.window.name, metric, Difference(*with_labels, *by_scores)});
    }
  }
  report.sections.push_back(std::make_shared<ExpectedGapSection>(std::move(gaps)));
  return absl::OkStatus();
}

Families ExpectedFamilies() { return kExpectedFamilies; }

}  // namespace hindsight
