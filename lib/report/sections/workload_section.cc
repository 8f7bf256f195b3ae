#include "lib/report/sections/workload_section.h"

#include <fmt/format.h>

#include <map>

#include "lib/analysis/periods.h"
#include "lib/analysis/review_capacity.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/stats/diagnostics.h"
#include "lib/stats/money.h"

namespace hindsight {
namespace {

constexpr Family kAlertsPerDay{"hindsight_alerts_per_day", kViewLabels, "Rows flagged a day."};
constexpr Family kMissesPerDay{"hindsight_misses_per_day", kViewLabels,
                               "Positives not flagged a day."};
constexpr Family kQueueAmount{"hindsight_amount", "monitor, model, window, basis, fate",
                              "Money caught, missed or wrongly held in the window."};
constexpr Family kQueueCost{"hindsight_cost", kViewLabels, "Total of the `costs` of the cells."};
constexpr Family kPrecisionAtCapacity{"hindsight_precision_at_capacity", kViewLabels,
                                      "Precision of each day's `review_capacity` highest scores."};
constexpr Family kRecallAtCapacity{"hindsight_recall_at_capacity", kViewLabels,
                                   "Recall of each day's `review_capacity` highest scores."};
constexpr Family kRecallAtFpr{"hindsight_recall_at_fpr", kViewLabels,
                              "The best recall whose false-positive rate is within `fixed_fpr`."};
constexpr Family kPrecisionAtPrevalence{"hindsight_precision_at_prevalence", kViewLabels,
                                        "Precision in a population with the stated `prevalence`."};

constexpr Parameter kQueueParameters[] = {
    {"capacity", "Rows reviewed a day. By default `review_capacity`.", true},
    {"fpr", "A false-positive rate to give the recall at. By default `fixed_fpr`.", true},
};

// Plain counts of the rows that one action stopped.
struct ActionQueue {
  double alerts = 0;
  double open = 0;
  double positives = 0;
  double negatives = 0;
};

class WorkloadSection final : public Section {
 public:
  static absl::StatusOr<std::shared_ptr<WorkloadSection>> Of(const Reading& reading,
                                                             const Draft& draft,
                                                             std::optional<double> capacity,
                                                             std::optional<double> fpr) {
    auto queue = std::make_shared<WorkloadSection>();
    const Weighed weighed = WeighedOf(draft);
    queue->Count(reading, draft, weighed);
    if (fpr) queue->FindRecallAt(*fpr, weighed, reading.settings().score);
    if (capacity) {
      const ViewKey& key = draft.view.key;
      ASSIGN_OR_RETURN(
          const DailyReview review,
          DailyReview::Of(reading.monitor(), reading.rules(), key.selection, draft.view.span,
                          key.window, *capacity, weighed.table.buckets));
      queue->at_capacity_ = {*capacity, Operate(weighed, std::cref(review))};
    }
    return queue;
  }

  void WriteJson(JsonWriter& json) const override {
    json.Object("queue", [&] { WriteMembers(json); });
    if (precision_at_prevalence_) json.Field("precision_at_prevalence", *precision_at_prevalence_);
  }

  void WriteMembers(JsonWriter& json) const {
    json.Field("days", days_);
    json.Field("alerts_per_day", alerts_ / days_);
    json.Field("misses_per_day", PerDay(misses_));
    json.Field("open_cases", open_);
    json.Objects("actions", actions_, [&](const auto& named) {
      json.Field("action", named.first);
      json.Field("alerts_per_day", named.second.alerts / days_);
      json.Field("open_cases", named.second.open);
      json.Field("positives", named.second.positives);
      json.Field("negatives", named.second.negatives);
    });
    if (has_amounts_) {
      json.Object("amount", [&] {
        for (const auto& [fate, amount] : amounts_) json.Field(fate, amount);
      });
    }
    if (cost_) json.Field("cost", *cost_);
    if (at_capacity_)
      json.Object("at_capacity", [&] { WritePoint("capacity", *at_capacity_, json); });
    if (!at_fpr_) return;
    json.Object("at_fpr", [&] {
      json.Field("threshold", threshold_at_fpr_);
      WritePoint("fpr", *at_fpr_, json);
    });
  }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    if (!exported_) return;
    if (basis_ == Basis::kObserved) out.Add(kAlertsPerDay, labels, alerts_ / days_);
    out.Add(kMissesPerDay, labels, PerDay(misses_));
    if (has_amounts_) {
      for (const auto& [fate, amount] : amounts_) {
        Exposition::Values with_fate = labels;
        with_fate.push_back(fate);
        out.Add(kQueueAmount, with_fate, amount.value);
      }
    }
    if (cost_) out.Add(kQueueCost, labels, cost_->value);
    if (at_capacity_) {
      out.Add(kPrecisionAtCapacity, labels, at_capacity_->point.precision.value);
      out.Add(kRecallAtCapacity, labels, at_capacity_->point.recall.value);
    }
    if (at_fpr_) out.Add(kRecallAtFpr, labels, at_fpr_->point.recall.value);
    if (precision_at_prevalence_) {
      out.Add(kPrecisionAtPrevalence, labels, precision_at_prevalence_->value);
    }
  }

  std::string Text() const override {
    std::string text;
    const auto add = [&](std::optional<double> value, std::string_view format) {
      if (value) text += (text.empty() ? "" : "; ") + fmt::format(fmt::runtime(format), *value);
    };
    if (at_capacity_) {
      add(at_capacity_->point.precision.value, "precision at capacity {:.3f}");
      add(at_capacity_->point.recall.value, "recall at capacity {:.3f}");
    }
    if (at_fpr_) add(at_fpr_->point.recall.value, "recall at the fixed FPR {:.3f}");
    if (cost_) add(cost_->value, "cost {:.2f}");
    if (precision_at_prevalence_) {
      add(precision_at_prevalence_->value, "precision at the stated prevalence {:.3f}");
    }
    return text.empty() ? text : fmt::format("Queue ({}): {}\n", Name(basis_), text);
  }

 private:
  struct Limited {
    double limit = 0;
    OperatingPoint point;
  };

  static void WritePoint(std::string_view limit, const Limited& limited, JsonWriter& json) {
    json.Field(limit, limited.limit);
    json.Field("flagged", limited.point.cut_off.flagged_rows);
    json.Field("flagged_unlabelled", limited.point.cut_off.flagged_unlabelled);
    json.Field("precision", limited.point.precision);
    json.Field("recall", limited.point.recall);
  }

  std::optional<double> PerDay(std::optional<double> rows) const {
    return rows ? std::optional(*rows / days_) : std::nullopt;
  }

  void Count(const Reading& reading, const Draft& draft, const Weighed& weighed) {
    const MonitorSettings& settings = reading.settings();
    const ViewKey& key = draft.view.key;
    const Table& table = weighed.table;
    basis_ = key.basis;
    exported_ = key.basis != Basis::kExpected && key.window.length.value_or(kDay) >= kDay;
    days_ = DaysCovered(reading.monitor(), key.selection.model, draft.view.span);
    alerts_ = table.flagged_rows;
    if (WhyUnknown(weighed, Needs::kUnflagged).empty()) misses_ = table.cells.fn;
    has_amounts_ = table.has_amounts;
    const auto money = [&](double Cells::*cell, Needs needs) {
      return Judge(
          weighed, [&](const Table& t) { return AmountIn(t, cell); }, needs);
    };
    amounts_ = {{{"caught", money(&Cells::tp, Needs::kFlagged)},
                 {"missed", money(&Cells::fn, Needs::kUnflagged)},
                 {"wrongly_held", money(&Cells::fp, Needs::kFlagged)}}};
    if (const std::optional<Cells> costs = CellCosts(settings)) {
      cost_ = Judge(weighed, [&](const Table& t) { return CostOf(Confusion::Of(t), *costs); });
    }
    if (const std::optional<double> prevalence = settings.prevalence) {
      precision_at_prevalence_ = Judge(
          weighed, [&](const Table& t) { return PrecisionAt(Confusion::Of(t), *prevalence); });
    }
    CountActions(draft.rows->strata, reading.rules());
  }

  void CountActions(const Strata& strata, const LabelRules& rules) {
    for (const auto& [key, column] : strata.columns) {
      const Stratum stratum = column.stratum;
      // A shadow model's flags fill no queue.
      if (stratum.weighted || stratum.side == kUnflaggedSide || stratum.role == Role::kShadow) {
        continue;
      }
      ActionQueue& action = actions_[rules.SideName(stratum.side)];
      const Outcome outcome = rules.OutcomeOf(stratum);
      action.alerts += column.weight;
      if (outcome == Outcome::kPositive) action.positives += column.weight;
      if (outcome == Outcome::kNegative) action.negatives += column.weight;
      if (outcome != Outcome::kNone) continue;
      action.open += column.weight;
      open_ += column.weight;
    }
  }

  void FindRecallAt(double fpr, const Weighed& weighed, const ScoreSettings& score) {
    const auto best = [&](const Table& table) {
      const std::vector<CutOff> curve = CutOffs(table);
      return ChooseCutOff(curve, {Goal::Kind::kSpecificity, 1 - fpr}).value_or(curve.front());
    };
    at_fpr_ = {fpr, Operate(weighed, best)};
    OperatingPoint& point = at_fpr_->point;
    if (point.specificity.value) {
      threshold_at_fpr_ = SentThreshold(score, point.cut_off.threshold);
    } else {  // Then no cut-off can be found.
      point = {.precision = point.specificity, .recall = point.specificity};
    }
  }

  Basis basis_ = Basis::kObserved;
  bool exported_ = false;
  double days_ = 0;
  double alerts_ = 0;
  double open_ = 0;
  std::optional<double> misses_;
  std::map<std::string, ActionQueue> actions_;
  bool has_amounts_ = false;
  std::array<std::pair<std::string_view, Estimate>, 3> amounts_;
  std::optional<Estimate> cost_;
  std::optional<Estimate> precision_at_prevalence_;
  std::optional<Limited> at_capacity_;
  std::optional<Limited> at_fpr_;
  std::optional<double> threshold_at_fpr_;
};

absl::Status AnswerQueue(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  const MonitorSettings& settings = reading->settings();
  ASSIGN_OR_RETURN(const std::optional<double> capacity, request.Number("capacity"));
  if (capacity && *capacity <= 0) return absl::InvalidArgumentError("capacity must be above 0");
  ASSIGN_OR_RETURN(const std::optional<double> fpr, request.Fraction("fpr"));
  ASSIGN_OR_RETURN(const Draft draft, request.DraftedForAnalysis(*reading));
  ASSIGN_OR_RETURN(
      const auto queue,
      WorkloadSection::Of(*reading, draft, capacity ? capacity : settings.review_capacity,
                          fpr ? fpr : settings.fixed_fpr));
  WriteSubject(*reading, draft.view.key, draft.view.span, json);
  queue->WriteMembers(json);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddWorkload(Reading& reading, Draft& draft) {
  const MonitorSettings& settings = reading.settings();
  if (!draft.weighed || !settings.classes.empty()) return absl::OkStatus();
  // The monitor's capacity is not a slice's, and a slice's curve is dear: both are on request.
  const bool sliced = draft.view.key.selection.slice.has_value();
  ASSIGN_OR_RETURN(auto queue, WorkloadSection::Of(reading, draft,
                                                   sliced ? std::nullopt : settings.review_capacity,
                                                   sliced ? std::nullopt : settings.fixed_fpr));
  draft.view.sections.push_back(std::move(queue));
  return absl::OkStatus();
}

Families WorkloadFamilies() {
  static constexpr std::array kFamilies = {
      &kAlertsPerDay,        &kMissesPerDay,     &kQueueAmount, &kQueueCost,
      &kPrecisionAtCapacity, &kRecallAtCapacity, &kRecallAtFpr, &kPrecisionAtPrevalence};
  return kFamilies;
}

const Route kQueueRoute = {"/api/v1/queue", "Alerts, misses and money, and what a capacity catches",
                           AnswerQueue, kQueueParameters};

}  // namespace hindsight
