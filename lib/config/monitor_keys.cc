#include <fmt/format.h>

#include <memory>

#include "lib/config/keys.h"

namespace hindsight {
namespace {

constexpr size_t kMostActions = 8;
constexpr size_t kMostSources = 32;
constexpr size_t kMostWindows = 16;
constexpr size_t kMostSlices = 32;
constexpr size_t kMostFeatures = 1000;
constexpr size_t kMostClasses = 256;
constexpr size_t kMostMetrics = 100;

Shape AnyNumber(double& number) { return NumberShape(number); }
Shape ShareShape(double& share) { return NumberShape(share, 0, 1); }
Shape AmountShape(double& amount) { return NumberShape(amount, 0); }

Shape RangeShape(Range& range) {
  const auto ends = std::make_shared<std::vector<double>>();
  Shape shape = ListShape(
      ShareShape(range.low), 2, [ends] { ends->clear(); },
      [ends](const ConfigNode& end) { return ShareShape(ends->emplace_back()).read(end); });
  shape.form = "range";
  return std::move(shape).Then([&range, ends](const ConfigNode& node) {
    if (ends->empty() || ends->front() > ends->back()) {
      return node.Error("expected a share, or a range with its low end first, such as [0.6, 0.9]");
    }
    range = {ends->front(), ends->back()};
    return absl::OkStatus();
  });
}

Shape SilenceWord(Silence& silence) {
  return Choice<Silence>(silence,
                         {{"unknown", Silence::kUnknown}, {"negative", Silence::kNegative}});
}

Shape SilenceShape(SilenceRule& rule) {
  Shape whole = SilenceWord(rule.passed).Then([&rule](const ConfigNode&) {
    rule.held = rule.passed;
    return absl::OkStatus();
  });
  Shape split =
      MapOf(rule.by_action, kMostActions + 2, SilenceWord).Then([&rule](const ConfigNode&) {
        if (auto entry = rule.by_action.extract("passed")) rule.passed = entry.mapped();
        if (auto entry = rule.by_action.extract("held")) rule.held = entry.mapped();
        return absl::OkStatus();
      });
  split.form = "a map of those";
  split.schema.front() = {"type", R"("object")"};
  split.schema.emplace_back("required", R"(["passed"])");
  return EitherShape({{ConfigNode::Kind::kScalar, whole}, {ConfigNode::Kind::kMap, split}});
}

Shape StatedDelayShape(StatedDelay& delay) {
  return SectionShape(
             {{"median", "Half have come by then.", DurationShape(delay.median), kRequiredKey},
              {"p90", "Nine in ten have.", DurationShape(delay.p90), kRequiredKey}})
      .Then([&delay](const ConfigNode& node) {
        if (delay.median > Duration(0) && delay.p90 > delay.median) return absl::OkStatus();
        return node.Error("'median' must be above zero, and 'p90' above it");
      });
}

Shape SourcesShape(std::vector<LabelSource>& sources, const std::shared_ptr<LabelSource>& shared) {
  Shape shape =
      NamedListOf(sources, &LabelSource::name, kMostSources, [shared](LabelSource& source) {
        source = *shared;
        return SectionShape(LabelSourceKeys(source));
      });
  shape.keys.clear();  // The manual has just listed them.
  return shape;
}

Shape LabelsShape(LabelSettings& s) {
  const auto shared = std::make_shared<LabelSource>();
  std::vector<ConfigKey> keys = LabelSourceKeys(*shared);
  keys.insert(
      keys.end(),
      {{"sources", "Label sources by name. Each takes the keys above, and may override them.",
        SourcesShape(s.sources, shared)},
       {"resolve", "Which of a row's labels decides it.",
        Choice<Resolve>(s.resolve,
                        {{"latest", Resolve::kLatest}, {"any_positive", Resolve::kAnyPositive}})},
       {"horizon", "How long after a prediction its label still counts, such as 90d.",
        DurationShape(s.horizon), kRequiredKey},
       {"grace", "How much longer the daemon keeps a row, for labels delivered late.",
        DurationShape(s.grace)},
       {"silence",
        "What a row with no label is. A map has the keys `passed`, and `held` or each action.",
        SilenceShape(s.silence), kRequiredKey},
       {"complete_from", "Labels of earlier predictions may be missing.",
        Optional(s.complete_from, TimeShape)},
       {"audit",
        "Sides whose truth comes from a random sample: `unflagged`, `flagged` or an action.",
        ListOf(s.audit, kMostActions + 1, NameShape)},
       {"assume", "By side, the share of positives where no labels come.",
        MapOf(s.assume, kMostActions + 1, RangeShape)},
       {"reported_share", "The share of missed positives that anyone ever reports.",
        Optional(s.reported_share, RangeShape)},
       {"delay", "How long labels of missed positives take, used until history shows it.",
        Optional(s.delay, StatedDelayShape)}});
  return SectionShape(std::move(keys)).Then([&s, shared](const ConfigNode& node) {
    const ConfigNode* sources = node.Find("sources");
    if (sources == nullptr || sources->children.empty()) s.sources = {*shared};
    return absl::OkStatus();
  });
}

Shape WindowShape(Window& window) {
  Shape shape = Optional(window.length, DurationShape);
  shape.read = [&window, read = std::move(shape.read)](const ConfigNode& node) {
    window.name = node.text;
    if (node.text == "all") return absl::OkStatus();
    RETURN_IF_ERROR(read(node));
    if (*window.length < kSecond) return node.Expected("a window of at least 1s, or all");
    if (*window.length > kDay && *window.length % kDay != Duration(0)) {
      return node.Expected("whole days, as the window is longer than 24h");
    }
    return absl::OkStatus();
  };
  return shape;
}

Shape WindowsShape(std::vector<Window>& windows) {
  Shape shape = ListOf(windows, kMostWindows, WindowShape);
  for (const Window& window : windows)
    shape.initial += (shape.initial.empty() ? "[" : ", ") + window.name;
  shape.initial += "]";
  return shape;
}

Shape ReferenceShape(Reference& r) {
  Shape shape = SectionShape(
      {{"first", "The stream's first days.", DurationShape(r.length)},
       {"trailing", "The days just before each window.", DurationShape(r.length)},
       {"from", "The start of a fixed period.", TimeShape(r.from)},
       {"to", "Its end.", TimeShape(r.to)},
       {"file", "A file of predictions, such as the training set's.", TextShape(r.file)}});
  shape.keys[1].shape.initial.clear();
  return std::move(shape).Then([&r](const ConfigNode& node) {
    using enum Reference::Kind;
    const bool period = node.Find("from") != nullptr || node.Find("to") != nullptr;
    const bool both_ends = node.Find("from") != nullptr && node.Find("to") != nullptr;
    if (period != both_ends || node.children.size() != (period ? 2U : 1U)) {
      return node.Error("give one of 'first', 'trailing', 'file', or 'from' with 'to'");
    }
    if (period) r.kind = kPeriod;
    if (node.Find("trailing") != nullptr) r.kind = kTrailing;
    if (node.Find("file") != nullptr) r.kind = kFile;
    const bool empty = period ? r.to <= r.from : r.length == Duration(0);
    return empty ? node.Error("the reference covers no time") : absl::OkStatus();
  });
}

Shape ScoreShape(ScoreSettings& s) {
  return SectionShape({{"kind", "A probability lies in [0, 1]; a raw score is any finite number.",
                        Choice<bool>(s.probability, {{"probability", true}, {"raw", false}})},
                       {"direction", "Which scores point to a positive.",
                        Choice<bool>(s.higher_is_positive, {{"higher", true}, {"lower", false}})}});
}

Shape FeatureShape(Feature& feature) {
  return Choice<bool>(feature.numeric, {{"numeric", true}, {"categorical", false}});
}

Shape DriftShape(DriftSettings& s) {
  return SectionShape(
      {{"psi", "The least PSI that counts as drift.", AmountShape(s.psi)},
       {"false_alarm_every", "The change detectors' mean time between false alarms.",
        DurationShape(s.false_alarm_every)}});
}

Shape CapsShape(Caps& caps) {
  return SectionShape(
      {{"models", "Models at once.", CountShape(caps.models, 1000)},
       {"slice_values", "Values of each slice.", CountShape(caps.slice_values, 10000)},
       {"categories", "Categories of each feature.", CountShape(caps.categories, 100000)}});
}

Shape ObjectiveShape(Objective& o) {
  return SectionShape(
             {{"at_least", "The lowest acceptable value.", Optional(o.at_least, AnyNumber)},
              {"at_most", "The highest.", Optional(o.at_most, AnyNumber)}})
      .Then([&o](const ConfigNode& node) {
        if (!o.at_least && !o.at_most) return node.Error("give 'at_least' or 'at_most'");
        const bool crossed = o.at_least && o.at_most && *o.at_least > *o.at_most;
        return crossed ? node.Error("'at_least' is above 'at_most'") : absl::OkStatus();
      });
}

Shape CostsShape(Costs& costs) {
  return SectionShape({{"tp", "Of a caught positive.", AnyNumber(costs.tp)},
                       {"fp", "Of a false alarm.", AnyNumber(costs.fp)},
                       {"fn", "Of a miss.", AnyNumber(costs.fn)},
                       {"tn", "Of a negative let through.", AnyNumber(costs.tn)}});
}

Shape CutoffShape(Action& action) { return AnyNumber(action.cutoff); }

}  // namespace

Shape MonitorShape(MonitorSettings& m) {
  return SectionShape(
             {{"name", "One classification task, with one space of ids.", NameShape(m.name),
               kRequiredKey},
              {"predictions", "How predictions are read.", PredictionsShape(m.predictions)},
              {"labels",
               "How labels are read and what they mean. It needs `horizon` and `silence`.",
               LabelsShape(m.labels), kRequiredKey},
              {"score", "The scale of the scores, which is never guessed.", ScoreShape(m.score)},
              {"threshold", "Scores at or past it are flagged.", Optional(m.threshold, AnyNumber)},
              {"threshold_note", "How it was chosen; shown beside it.",
               TextShape(m.threshold_note)},
              {"actions", "A cut-off per action, in place of `threshold`. The mildest flags.",
               NamedListOf(m.actions, &Action::name, kMostActions, CutoffShape)},
              {"population", "`passed` judges only the rows let through, as a lender must.",
               Choice<bool>(m.only_passed, {{"all", false}, {"passed", true}})},
              {"windows", "By prediction time. Past 24h, whole days; `all` has no start.",
               WindowsShape(m.windows)},
              {"slices", "Fields to break the figures down by, each on its own.",
               ListOf(m.slices, kMostSlices, FieldShape)},
              {"features", "Fields to watch for drift.",
               NamedListOf(m.features, &Feature::path, kMostFeatures, FeatureShape)},
              {"reference", "What drift is measured against: one of the following.",
               ReferenceShape(m.reference)},
              {"drift", "How sensitive the drift verdicts are.", DriftShape(m.drift)},
              {"champion", "The acting model, where no `acting` field says so.",
               TextShape(m.champion)},
              {"classes", "Makes the monitor multiclass. Scores come in this order, or by name.",
               ListOf(m.classes, kMostClasses, NameShape)},
              {"caps", "Values past a cap fall into `(other)`.", CapsShape(m.caps)},
              {"estimate", "Whether to report the `estimated` and `expected` bases.",
               BoolShape(m.estimate)},
              {"export", "Metric keys to scrape beside the default ones.",
               ListOf(m.exported, kMostMetrics, NameShape)},
              {"objectives", "By metric key, the bounds that alerts compare with.",
               MapOf(m.objectives, kMostMetrics, ObjectiveShape)},
              {"costs", "The cost of a row in each cell.", Optional(m.costs, CostsShape)},
              {"review_capacity", "Rows that can be reviewed a day.",
               Optional(m.review_capacity, AmountShape)},
              {"fixed_fpr", "A false-positive rate at which to report recall.",
               Optional(m.fixed_fpr, ShareShape)},
              {"prevalence", "Of the population that a sampled stream stands for.",
               Optional(m.prevalence, ShareShape)}})
      .Then([&m](const ConfigNode& node) { return FinishMonitor(node, m); });
}

}  // namespace hindsight
