#include "lib/report/expected_basis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/maturity/expectation.h"
#include "lib/report/nowcasts.h"

namespace hindsight {
namespace {

constexpr Family kExpectedGap{
    "hindsight_expected_gap", "monitor, model, window, metric",
    "The estimated figure less the expected one: a sign of concept drift."};
constexpr std::array kExpectedFamilies = {&kExpectedGap};

struct Learned {
  absl::StatusOr<ScoreMeaning> meaning;
};

// From the latest mature rows: a quarter's, or as far back as it takes to have enough of each
// class.
absl::StatusOr<Learned> LearnFromMatureRows(Reading& reading, const Selection& model) {
  constexpr double kEnoughRows = 1000;
  const Duration horizon = reading.settings().labels.horizon;
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading, model.class_index));
  const Time to =
      Floor(std::min(reading.monitor().as_of() - horizon, nowcasts->held_back_from()), kDay);
  if (const std::string lost = nowcasts->WhyMissesAreLost(to - kDay); !lost.empty()) {
    return Learned{absl::FailedPreconditionError(lost)};
  }
  absl::StatusOr<ScoreMeaning> meaning;
  for (const Time from : {to - 90 * kDay, to - 365 * kDay, kNever}) {
    const Span span = {std::max(from, nowcasts->reported_from()), to};
    ASSIGN_OR_RETURN(const Tally tally, reading.monitor().Read(model, span));
    meaning = ScoreMeaning::Learn(Strata::Of(tally, reading.settings()), reading.rules());
    if (meaning.ok() && meaning->rows_of_rarer_class() >= kEnoughRows) break;
    if (from <= reading.monitor().ledger().predictions.earliest) break;
  }
  return Learned{std::move(meaning)};
}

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

bool HasInterval(const Estimate* estimate) {
  return estimate != nullptr && estimate->value && estimate->lower && estimate->upper;
}

}  // namespace

absl::Status ExpectedBasis(Reading& reading, Draft& draft) {
  Selection model = draft.view.key.selection;
  model.slice.reset();
  ASSIGN_OR_RETURN(const Learned* learned,
                   reading.Shared<Learned>(fmt::format("{} {}", model.class_index, model.model),
                                           [&] { return LearnFromMatureRows(reading, model); }));
  if (!learned->meaning.ok()) {
    draft.Refuse(std::string(learned->meaning.status().message()));
    return absl::OkStatus();
  }
  draft.Take(learned->meaning->Expect(draft.rows->strata, reading.rules()));
  View& view = draft.view;
  for (size_t i = 0; i < view.metrics.size(); ++i) {
    if (view.metrics[i]->key != "value_recall") continue;
    view.estimates[i] = Estimate::Undefined("scores do not say which amounts are positive");
  }
  return absl::OkStatus();
}

absl::Status AddExpectedGaps(MonitorReport& report) {
  if (!report.reading->settings().estimate) return absl::OkStatus();
  std::vector<ExpectedGap> gaps;
  for (const View& estimated : report.views) {
    const ViewKey& key = estimated.key;
    if (key.basis != Basis::kEstimated) continue;
    const View* expected = report.Find(key.selection.model, key.window.name, Basis::kExpected);
    if (expected == nullptr) continue;
    for (const std::string_view metric : {"precision", "recall", "auc", "brier"}) {
      if (!HasInterval(estimated.Find(metric)) || !HasInterval(expected->Find(metric))) continue;
      gaps.push_back({key.selection.model, key.window.name, metric,
                      Difference(*estimated.Find(metric), *expected->Find(metric))});
    }
  }
  report.sections.push_back(std::make_shared<ExpectedGapSection>(std::move(gaps)));
  return absl::OkStatus();
}

Families ExpectedFamilies() { return kExpectedFamilies; }

}  // namespace hindsight
