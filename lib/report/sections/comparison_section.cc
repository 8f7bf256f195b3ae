#include "lib/report/sections/comparison_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "lib/analysis/pairing.h"
#include "lib/base/text.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/nowcasts.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/stats/diagnostics.h"

namespace hindsight {
namespace {

constexpr std::string_view kPairLabels = "monitor, champion, challenger, window, basis";

constexpr Family kDifferenceFamilies[][3] = {
    {{"hindsight_auc_difference", kPairLabels, "Challenger's AUC minus champion's, on shared ids."},
     {"hindsight_auc_difference_lower", kPairLabels, "Lower 95% limit of that difference."},
     {"hindsight_auc_difference_upper", kPairLabels, "Upper 95% limit of that difference."}},
    {{"hindsight_recall_difference", kPairLabels,
      "Challenger's recall minus champion's, on shared ids."},
     {"hindsight_recall_difference_lower", kPairLabels, "Lower 95% limit of that difference."},
     {"hindsight_recall_difference_upper", kPairLabels, "Upper 95% limit of that difference."}},
};

// The first ones have those families.
constexpr std::pair<std::string_view, PairedChange (*)(const PairedTable&)> kChanges[] = {
    {"auc_difference", AucChange},
    {"recall_difference", RecallChange},
    {"specificity_difference", SpecificityChange},
    {"brier_difference", BrierChange},
    {"idi", Idi},
    {"nri", Nri},
    {"continuous_nri", ContinuousNri},
};

struct Comparison {
  std::string champion;
  std::string challenger;
  Window window;
  Basis basis = Basis::kObserved;
  Span span;
  double rows = 0;
  std::vector<PairedChange> changes;  // As kChanges.
  std::string why_unknown;
  PairedTable flags;  // Without its buckets.
};

void WriteOverlap(const PairedClass& rows, JsonWriter& json) {
  json.Field("both", rows.by_flags[1][1].total);
  json.Field("champion_only", rows.by_flags[1][0].total);
  json.Field("challenger_only", rows.by_flags[0][1].total);
  json.Field("neither", rows.by_flags[0][0].total);
}

void WriteCombination(const PairedTable& table, bool (*flags)(bool, bool),
                      TestAccuracy (*if_independent)(TestAccuracy, TestAccuracy),
                      JsonWriter& json) {
  const Confusion cells = Combined(table, flags);
  json.Field("precision", Precision(cells));
  json.Field("recall", Recall(cells));
  json.Field("specificity", Specificity(cells));
  const auto alone = [&](bool (*own)(bool, bool)) {
    const Confusion c = Combined(table, own);
    return TestAccuracy{ShareOf(c.tp, c.fn).value, ShareOf(c.tn, c.fp).value};
  };
  const TestAccuracy expected = if_independent(alone([](bool first, bool) { return first; }),
                                               alone([](bool, bool second) { return second; }));
  json.Object("if_independent", [&] {
    json.Field("recall", expected.sensitivity);
    json.Field("specificity", expected.specificity);
  });
}

void WriteComparison(const Comparison& comparison, JsonWriter& json) {
  json.Field("champion", comparison.champion);
  json.Field("challenger", comparison.challenger);
  json.Field("window", comparison.window.name);
  json.Field("basis", Name(comparison.basis));
  WriteSpanFields(comparison.span, json);
  json.Field("rows", comparison.rows);
  for (size_t i = 0; i < comparison.changes.size(); ++i) {
    const PairedChange& change = comparison.changes[i];
    json.Object(kChanges[i].first, [&] {
      json.Members(change.estimate);
      if (change.z) json.Field("z", *change.z);
      if (change.p) json.Field("p", *change.p);
    });
  }
  if (!comparison.why_unknown.empty()) return;
  const PairedTable& table = comparison.flags;
  json.Object("positives_flagged", [&] { WriteOverlap(table.positives, json); });
  json.Object("negatives_flagged", [&] { WriteOverlap(table.negatives, json); });
  json.Object("series", [&] {
    WriteCombination(
        table, [](bool a, bool b) { return a && b; }, InSeries, json);
  });
  json.Object("parallel", [&] {
    WriteCombination(
        table, [](bool a, bool b) { return a || b; }, InParallel, json);
  });
}

class ComparisonSection final : public Section {
 public:
  explicit ComparisonSection(std::vector<Comparison> comparisons)
      : comparisons_(std::move(comparisons)) {}

  void WriteJson(JsonWriter& json) const override {
    json.Objects("comparisons", comparisons_,
                 [&](const Comparison& comparison) { WriteComparison(comparison, json); });
  }

  void Export(const Exposition::Values& monitor, Exposition& out) const override {
    for (const Comparison& c : comparisons_) {
      if (c.window.length.value_or(kDay) < kDay) continue;
      const Exposition::Values labels = {monitor.front(), c.champion, c.challenger, c.window.name,
                                         Name(c.basis)};
      for (size_t i = 0; i < std::size(kDifferenceFamilies); ++i) {
        const Estimate& estimate = c.changes[i].estimate;
        out.Add(kDifferenceFamilies[i][0], labels, estimate.value);
        out.Add(kDifferenceFamilies[i][1], labels, estimate.lower);
        out.Add(kDifferenceFamilies[i][2], labels, estimate.upper);
      }
    }
  }

  // The comparison that rests on most rows. `observed` comes last, as it favours the champion
  // while its misses have no labels.
  std::string Text() const override {
    const auto best = std::ranges::max_element(comparisons_, {}, [](const Comparison& c) {
      return std::tuple(c.changes.front().estimate.lower.has_value(), c.basis != Basis::kObserved,
                        c.rows);
    });
    if (best == comparisons_.end() || !best->changes.front().estimate.lower) return {};
    const Estimate& auc = best->changes.front().estimate;
    return fmt::format("AUC of {} minus {}, {} {}: {:+.4f} ({:+.4f} to {:+.4f}), p = {:.2g}\n",
                       best->challenger, best->champion, best->window.name, Name(best->basis),
                       *auc.value, *auc.lower, *auc.upper, *best->changes.front().p);
  }

 private:
  std::vector<Comparison> comparisons_;
};

// The champion is the one that the config names, else the one that acts more, else the one first
// seen on an earlier day, else the first by name.
bool SecondIsChampion(const Reading& reading, const Selection& pair, const PairTally& tally) {
  const std::string& named = reading.settings().champion;
  if (named == pair.model || named == pair.partner) return named == pair.partner;
  double shadow_over_acting = 0;
  for (const PairSums& sums : tally.sums()) {
    const Role role = Stratum::Of(sums.column).role;
    if (role != Role::kUnknown)
      shadow_over_acting += (role == Role::kShadow ? 1 : -1) * RowsOf(sums);
  }
  if (shadow_over_acting != 0) return shadow_over_acting > 0;
  const std::vector<ModelSeen> models = reading.monitor().models();
  const auto seniority = [&](const std::string& name) {
    const auto model = std::ranges::find(models, name, &ModelSeen::name);
    return std::pair(model == models.end() ? kForever : Floor(model->first, kDay), name);
  };
  return seniority(pair.partner) < seniority(pair.model);
}

// Empty if the pairs can be weighed. A stated range says nothing of which model was right.
std::string WhyNotComparable(const Weighed& first) {
  if (const std::string_view why = WhyUnknown(first); !why.empty()) return std::string(why);
  const bool assumes =
      std::ranges::count(first.sides, SideSummary::Method::kAssumed, &SideSummary::method) > 0;
  return assumes ? "the outcomes of a side are only assumed" : "";
}

// The days on which both models scored: how complete labels are depends on their age.
Span WhileBothScored(const Reading& reading, const Selection& pair, Span span) {
  for (const ModelSeen& model : reading.monitor().models()) {
    if (model.name != pair.model && model.name != pair.partner) continue;
    span.from = std::max(span.from, Floor(model.first, kDay));
    span.to = std::min(span.to, Floor(model.last, kDay) + kDay);
  }
  return span;
}

// FailedPrecondition, with the reason, where the labels do not allow a comparison.
absl::StatusOr<PairWeights> WeighPairs(Reading& reading, const ViewKey& key, Span span,
                                       const PairTally& pair) {
  const LabelRules& rules = reading.rules();
  const Selection model = {.model = key.selection.model};
  if (key.basis == Basis::kEstimated) span = WhileBothScored(reading, key.selection, span);
  ASSIGN_OR_RETURN(const auto own_rows, reading.Rows(model, span));
  const Strata first = own_rows->strata.WithoutScores();
  const bool observed = key.basis == Basis::kObserved;
  const Weighed so_far = observed ? WeighObserved(first, rules) : WeighMature(first, rules);
  if (const std::string why = WhyNotComparable(so_far); !why.empty()) {
    return absl::FailedPreconditionError(why);
  }
  if (observed) return ObservedPairWeights(pair, rules);
  PairWeights mature = MaturePairWeights(pair, rules, first, so_far);
  // A mature window too lacks labels while a feed is stalled.
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading));
  if (key.basis == Basis::kMature && nowcasts->AllMissesAreIn(span)) return mature;
  ASSIGN_OR_RETURN(const Weighed in_the_end,
                   WeighSpan(reading, {model, key.window, key.basis}, span));
  if (auto weights = EstimatedPairWeights(std::move(mature), rules, so_far, in_the_end))
    return *std::move(weights);
  return absl::FailedPreconditionError("no label has come yet to stand for those still due");
}

absl::StatusOr<std::optional<Comparison>> Compare(Reading& reading, const ViewKey& key) {
  const std::optional<Span> span = SpanOf(reading, key);
  if (!span) return std::nullopt;
  ASSIGN_OR_RETURN(const Tally tally, reading.monitor().Read(key.selection, *span));
  if (tally.pair.empty()) return std::nullopt;

  const bool swapped = SecondIsChampion(reading, key.selection, tally.pair);
  Comparison comparison{key.selection.model, key.selection.partner, key.window, key.basis, *span};
  if (swapped) comparison.champion.swap(comparison.challenger);
  for (const PairSums& sums : tally.pair.sums()) {
    if (reading.rules().InPopulation(Stratum::Of(sums.column))) comparison.rows += RowsOf(sums);
  }

  const absl::StatusOr<PairWeights> weights = WeighPairs(reading, key, *span, tally.pair);
  if (absl::IsFailedPrecondition(weights.status())) {
    comparison.why_unknown = std::string(weights.status().message());
    comparison.changes.assign(std::size(kChanges), {Estimate::Undefined(comparison.why_unknown)});
    return comparison;
  }
  RETURN_IF_ERROR(weights.status());
  const PairedTable table = TabulatePair(tally.pair, *weights, reading.settings().score, swapped);
  for (const auto& [name, change] : kChanges) comparison.changes.push_back(change(table));
  comparison.flags = {table.positives, table.negatives};
  return comparison;
}

}  // namespace

absl::Status AddComparisons(MonitorReport& report) {
  Reading& reading = *report.reading;
  const Scope& scope = report.scope;
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading));
  std::vector<Comparison> comparisons;
  for (const auto& [first, second] : reading.monitor().pairs()) {
    if (!scope.HasModel(kActingName) && !scope.HasModel(first) && !scope.HasModel(second)) continue;
    const Selection pair{.model = first, .part = Selection::Part::kPair, .partner = second};
    for (const Window& window : reading.settings().windows) {
      if (!scope.HasWindow(window)) continue;
      for (const Basis basis : {Basis::kObserved, Basis::kEstimated, Basis::kMature}) {
        if (basis == Basis::kEstimated && !nowcasts->why_not().empty()) continue;
        ASSIGN_OR_RETURN(auto comparison, Compare(reading, {pair, window, basis}));
        if (comparison) comparisons.push_back(*std::move(comparison));
      }
    }
  }
  report.sections.push_back(std::make_shared<ComparisonSection>(std::move(comparisons)));
  return absl::OkStatus();
}

Families ComparisonFamilies() {
  static constexpr std::array kFamilies = {&kDifferenceFamilies[0][0], &kDifferenceFamilies[0][1],
                                           &kDifferenceFamilies[0][2], &kDifferenceFamilies[1][0],
                                           &kDifferenceFamilies[1][1], &kDifferenceFamilies[1][2]};
  return kFamilies;
}

}  // namespace hindsight
