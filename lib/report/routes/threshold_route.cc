#include "lib/report/routes/threshold_route.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/report/routes/trial.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/report/writers/wording.h"
#include "lib/sketch/score_scale.h"
#include "lib/stats/diagnostics.h"
#include "lib/stats/money.h"
#include "lib/stats/ranking.h"

namespace hindsight {
namespace {

constexpr Parameter kThresholdParameters[] = {
    {"threshold", "A cut-off to try, on the whole window.", true},
    {"goal",
     "What to recommend a cut-off by: youden (the default), corner, cost, recall, specificity, "
     "precision or capacity."},
    {"target", "The least recall, specificity or precision, or the rows reviewed a day.", true},
    {"cost_tp", "The cost of a flagged positive. The four default to the monitor's `costs`.", true},
    {"cost_fp", "The cost of a flagged negative.", true},
    {"cost_fn", "The cost of a missed positive.", true},
    {"cost_tn", "The cost of an unflagged negative.", true},
    kSplitParameter,
};

constexpr std::pair<std::string_view, Goal::Kind> kGoalNames[] = {
    {"youden", Goal::Kind::kYouden},
    {"corner", Goal::Kind::kCorner},
    {"cost", Goal::Kind::kCost},
    {"recall", Goal::Kind::kRecall},
    {"specificity", Goal::Kind::kSpecificity},
    {"precision", Goal::Kind::kPrecision},
    {"capacity", Goal::Kind::kCapacity},
};

absl::StatusOr<std::optional<Cells>> CostsAsked(const Request& request,
                                                const MonitorSettings& settings) {
  std::optional<Cells> costs = CellCosts(settings);
  for (const auto& [name, cell] : {std::pair{"cost_tp", &Cells::tp},
                                   {"cost_fp", &Cells::fp},
                                   {"cost_fn", &Cells::fn},
                                   {"cost_tn", &Cells::tn}}) {
    ASSIGN_OR_RETURN(const std::optional<double> cost, request.Number(name));
    if (!cost) continue;
    if (!costs) costs.emplace();
    (*costs).*cell = *cost;
  }
  return costs;
}

// A capacity is still in rows a day.
absl::StatusOr<Goal> GoalAsked(const Request& request, const MonitorSettings& settings,
                               std::string_view name, const std::optional<Cells>& costs) {
  const auto* named = std::ranges::find(kGoalNames, name, [](const auto& g) { return g.first; });
  if (named == std::end(kGoalNames)) {
    return absl::InvalidArgumentError(
        "goal must be youden, corner, cost, recall, specificity, precision or capacity");
  }
  ASSIGN_OR_RETURN(std::optional<double> target, request.Number("target"));
  const auto needs = [&](std::string_view what) {
    return absl::InvalidArgumentError(fmt::format("the goal {} needs {}", name, what));
  };
  switch (named->second) {
    case Goal::Kind::kCost:
      if (!costs) return needs("the cost of a flagged negative and of a missed positive");
      [[fallthrough]];
    case Goal::Kind::kYouden:
    case Goal::Kind::kCorner:
      if (target) return needs("no target");
      break;
    case Goal::Kind::kCapacity:
      if (!target) target = settings.review_capacity;
      if (!target || *target <= 0) return needs("a target: the rows reviewed a day");
      break;
    default:
      if (!target || *target <= 0 || *target > 1) return needs("a target above 0 and at most 1");
  }
  return Goal{named->second, target.value_or(0), costs.value_or(Cells{})};
}

class ThresholdAnswer {
 public:
  ThresholdAnswer(Reading& reading, Trial trial, std::optional<Cells> costs, JsonWriter& json)
      : reading_(reading), trial_(std::move(trial)), costs_(costs), json_(json) {}

  absl::Status Begin(std::optional<double> asked) {
    ASSIGN_OR_RETURN(whole_, Weigh(trial_.span));
    WriteSubject(reading_, trial_.key, trial_.span, json_);
    json_.Field("rule", score().higher_is_positive ? "score >= threshold" : "score <= threshold");
    json_.Field("exact", whole_.weighed.table.exact);
    const Estimate auc = Judge(whole_.weighed, Auc);
    json_.Field("auc", auc);
    if (auc.upper && *auc.upper < 0.5) {
      Warn("The AUC is clearly under 0.5: `score.direction` is probably the wrong way round.");
    }
    json_.Object("current", [&] { WriteCurrent(whole_); });
    if (asked) json_.Object("asked", [&] { WriteAt(whole_, *asked, /*warn=*/true); });
    return absl::OkStatus();
  }

  absl::Status Recommend(std::string_view name, const Goal& goal) {
    ASSIGN_OR_RETURN(const Period earlier,
                     trial_.periods ? Weigh(trial_.periods->earlier) : whole_);
    ASSIGN_OR_RETURN(const Period later, trial_.periods ? Weigh(trial_.periods->later) : whole_);
    WriteOrExplain(json_, "recommended", Choose(earlier, goal), [&](double threshold) {
      json_.Field("goal", name);
      if (goal.target > 0) json_.Field("target", goal.target);
      json_.Field("threshold", threshold);
      json_.Field("held_out", trial_.periods.has_value());
      json_.Object("chosen_on", [&] { WriteAt(earlier, threshold, !trial_.periods); });
      if (!trial_.periods)
        return Warn("It was chosen on the rows that judge it, which flatters it.");
      json_.Object("judged_on", [&] { WriteAt(later, threshold, /*warn=*/true); });
      json_.Object("current_on_same_rows", [&] { WriteCurrent(later); });
    });
    return absl::OkStatus();
  }

  void End() { json_.Field("warnings", trial_.warnings); }

 private:
  struct Period {
    Span span;
    double days = 0;
    Weighed weighed;
  };

  const ScoreSettings& score() const { return reading_.settings().score; }
  void Warn(std::string warning) { trial_.warnings.push_back(std::move(warning)); }

  absl::StatusOr<Period> Weigh(Span span) {
    ASSIGN_OR_RETURN(Weighed weighed, WeighSpan(reading_, trial_.key, span));
    return Period{span, DaysCovered(reading_.monitor(), trial_.key.selection.model, span),
                  std::move(weighed)};
  }

  absl::StatusOr<double> Choose(const Period& period, Goal goal) const {
    const Table& table = period.weighed.table;
    if (goal.kind == Goal::Kind::kCapacity) {
      goal.target *= period.days;
    } else {
      RETURN_IF_ERROR(RequireOutcomes(period.weighed));
      const ClassTotals totals = TotalsOf(table);
      if (totals.positives <= 0 || totals.negatives <= 0) {
        return absl::FailedPreconditionError("the rows to choose on do not have both classes");
      }
    }
    const std::optional<CutOff> best = ChooseCutOff(CutOffs(table), goal);
    if (!best) return absl::FailedPreconditionError("no cut-off meets the goal");
    if (std::isinf(best->threshold)) {
      return absl::FailedPreconditionError("no cut-off meets the goal as well as flagging nothing");
    }
    return SentThreshold(score(), best->threshold);
  }

  void WriteCurrent(const Period& period) {
    Write(period, ThresholdInForce(reading_.settings()), Operate(period.weighed, AsFlagged));
  }

  void WriteAt(const Period& period, double threshold, bool warn) {
    const double oriented = ScoreScale(score()).Oriented(threshold);
    const OperatingPoint point =
        Operate(period.weighed, [&](const Table& table) { return CutOffAt(table, oriented); });
    Write(period, threshold, point);
    const CutOff& cut = point.cut_off;
    if (!warn || cut.flagged_unlabelled < 0.5) return;
    Warn(fmt::format("{:.0f} of the {:.0f} rows that {} flags have no label to judge by.",
                     cut.flagged_unlabelled, cut.flagged_rows, threshold));
  }

  void Write(const Period& period, std::optional<double> threshold, const OperatingPoint& point) {
    const CutOff& cut = point.cut_off;
    json_.Field("threshold", threshold);
    WriteSpanFields(period.span, json_);
    json_.Field("flagged", cut.flagged_rows);
    json_.Field("flagged_unlabelled", cut.flagged_unlabelled);
    json_.Field("alerts_per_day", cut.flagged_rows / period.days);
    WriteCellFields(point.cells_known ? std::optional(cut.cells) : std::nullopt, json_);
    json_.Field("precision", point.precision);
    json_.Field("recall", point.recall);
    json_.Field("specificity", point.specificity);
    if (!point.cells_known) return;
    json_.Field("misses_per_day", cut.cells.fn / period.days);
    if (costs_) json_.Field("cost", TotalCost(cut.cells, *costs_));
    if (const std::optional<double> prevalence = reading_.settings().prevalence) {
      json_.Field("precision_at_prevalence", PrecisionAt(cut.confusion(), *prevalence));
    }
  }

  Reading& reading_;
  Trial trial_;
  std::optional<Cells> costs_;
  JsonWriter& json_;
  Period whole_;
};

absl::Status AnswerThreshold(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  const MonitorSettings& settings = reading->settings();
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  ASSIGN_OR_RETURN(const std::optional<double> asked, request.Number("threshold"));
  if (asked && settings.score.probability && (*asked < 0 || *asked > 1)) {
    return absl::InvalidArgumentError("threshold must be a probability, as the scores are");
  }
  ASSIGN_OR_RETURN(const std::optional<Cells> costs, CostsAsked(request, settings));
  const std::string name = request.Text("goal").value_or("youden");
  ASSIGN_OR_RETURN(const Goal goal, GoalAsked(request, settings, name, costs));
  ASSIGN_OR_RETURN(Trial trial, PlanTrial(request, *reading, key));

  ThresholdAnswer answer(*reading, std::move(trial), costs, json);
  RETURN_IF_ERROR(answer.Begin(asked));
  if (!asked || request.Text("goal")) RETURN_IF_ERROR(answer.Recommend(name, goal));
  answer.End();
  return absl::OkStatus();
}

}  // namespace

const Route kThresholdRoute = {"/api/v1/threshold", "What a cut-off would do, and which to choose",
                               AnswerThreshold, kThresholdParameters};

}  // namespace hindsight
