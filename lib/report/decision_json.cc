#include "lib/report/decision_json.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "lib/base/parse_time.h"
#include "lib/base/text.h"
#include "lib/report/wording.h"

namespace hindsight {
namespace {

void WriteSummaryCurve(const Hsroc& hsroc, JsonWriter& json) {
  json.Field("lambda", hsroc.lambda);
  json.Field("theta", hsroc.theta);
  json.Field("beta", hsroc.beta);
  json.Field("theta_variance", hsroc.theta_variance);
  json.Field("alpha_variance", hsroc.alpha_variance);
  // Evenly spaced in the logit, from a rate of about 1e-4 to 0.95.
  std::vector<double> rates;
  for (int eighths = -74; eighths < 25; ++eighths) rates.push_back(Logistic(eighths / 8.0));
  json.Objects("curve", rates, [&](double fpr) {
    json.Field("fpr", fpr);
    json.Field("recall", hsroc.SensitivityAt(fpr));
  });
}

void WriteBivariate(const BivariateFit& fit, JsonWriter& json) {
  json.Field("recall", Transformed(fit.logit_sensitivity, Logistic));
  json.Field("specificity", Transformed(fit.logit_specificity, Logistic));
  json.Field("logit_recall", fit.logit_sensitivity);
  json.Field("logit_specificity", fit.logit_specificity);
  json.Field("logit_recall_variance", fit.sensitivity_variance);
  json.Field("logit_specificity_variance", fit.specificity_variance);
  json.Field("covariance", fit.covariance);
  constexpr const char* kNoSpread = "recall or specificity varies no more than by chance";
  json.Field("correlation", fit.spreads() ? Estimate{.value = fit.correlation(), .method = "reml"}
                                          : Estimate::Undefined(kNoSpread));
  absl::StatusOr<Hsroc> hsroc = absl::FailedPreconditionError(kNoSpread);
  if (fit.spreads()) hsroc = fit.hsroc();
  WriteOrExplain(json, "hsroc", hsroc, [&](const Hsroc& curve) { WriteSummaryCurve(curve, json); });
}

struct RowsSoFar {
  double all = 0;
  double silent = 0;
};

absl::StatusOr<RowsSoFar> RowsWithin(Reading& reading, ViewKey key, Basis basis) {
  key.basis = basis;
  const std::optional<Span> span = SpanOf(reading, key);
  RowsSoFar rows;
  if (!span) return rows;
  RETURN_IF_ERROR(reading.monitor().Visit(key.selection, *span, [&](Span, const Tally& tally) {
    for (const StratumSums::Entry& entry : tally.sums.entries()) {
      const Stratum stratum = Stratum::Of(entry.column);
      if (stratum.weighted) continue;
      rows.all += FromFixed(entry.sums.weight);
      if (stratum.outcome == Outcome::kNone) rows.silent += FromFixed(entry.sums.weight);
    }
  }));
  return rows;
}

}  // namespace

void WriteCellFields(const std::optional<Cells>& cells, JsonWriter& json) {
  for (const auto& [name, cell] : kCellNames) {
    json.Field(name, cells ? std::optional((*cells).*cell) : std::nullopt);
  }
}

void WriteSpanFields(Span span, JsonWriter& json) {
  json.Field("from", span.from);
  json.Field("to", span.to);
}

void WriteTestFields(const ChiSquaredTest& test, JsonWriter& json) {
  json.Field("statistic", test.statistic);
  json.Field("degrees_of_freedom", test.degrees_of_freedom);
  json.Field("p", test.p);
}

void WriteSubject(const Reading& reading, const ViewKey& key, Span span, JsonWriter& json) {
  const MonitorSettings& settings = reading.settings();
  json.Field("monitor", settings.name);
  json.Field("model", key.selection.model);
  json.Object("slice", [&] {
    if (key.selection.slice) json.Field(key.selection.slice->slice, key.selection.slice->value);
  });
  if (!settings.classes.empty()) json.Field("class", settings.classes[key.selection.class_index]);
  json.Field("window", key.window.name);
  json.Field("basis", Name(key.basis));
  WriteSpanFields(span, json);
}

void WritePooled(std::span<const Confusion> tables, ZeroCells rule, JsonWriter& json) {
  const std::vector<Confusion> usable = Poolable(tables, rule);
  json.Field("tables", usable.size());
  json.Field("left_out", tables.size() - usable.size());
  WriteOrExplain(
      json, "random_effects", PoolOddsRatios(usable), [&](const PooledOddsRatio& pooled) {
        json.Field("diagnostic_odds_ratio",
                   Transformed(pooled.log_odds_ratio, [](double log) { return std::exp(log); }));
        json.Field("log_odds_ratio", pooled.log_odds_ratio);
        json.Field("tau_squared", pooled.tau_squared);
        json.Field("i_squared", pooled.i_squared);
        json.Object("cochran_q", [&] { WriteTestFields(pooled.cochran_q, json); });
      });
  WriteOrExplain(json, "bivariate", FitBivariate(usable),
                 [&](const BivariateFit& fit) { WriteBivariate(fit, json); });
}

std::span<const double> UsualPrevalences() {
  static constexpr std::array kShares = {0.0001, 0.001, 0.005, 0.01, 0.02, 0.05,
                                         0.1,    0.2,   0.3,   0.5,  0.7,  0.9};
  return kShares;
}

Weighed WeighedOf(const Draft& draft) {
  Weighed weighed = *draft.weighed;
  const Estimate* precision = draft.view.Find("precision");
  const Estimate* recall = draft.view.Find("recall");
  if (draft.view.key.basis == Basis::kEstimated && precision != nullptr && recall != nullptr) {
    MatchIntervals(*precision, *recall, weighed.table);
  }
  return weighed;
}

absl::StatusOr<Draft> DraftAsked(const Request& request, Reading& reading) {
  ASSIGN_OR_RETURN(Draft draft, request.Drafted(reading));
  if (draft.view.key.basis != Basis::kEstimated) return draft;
  ASSIGN_OR_RETURN(draft.weighed, WeighSpan(reading, draft.view.key, draft.view.span));
  return draft;
}

absl::StatusOr<Weighed> WeighSpan(Reading& reading, const ViewKey& key, Span span) {
  std::vector<const Metric*> metrics;
  if (key.basis == Basis::kEstimated) metrics = {FindMetric("precision"), FindMetric("recall")};
  ASSIGN_OR_RETURN(const Draft draft, DraftView(reading, key, span, metrics));
  if (!draft.weighed) return absl::FailedPreconditionError(draft.refusal);
  return WeighedOf(draft);
}

absl::Status RequireOutcomes(const Weighed& weighed) {
  const std::string_view why = WhyUnknown(weighed);
  return why.empty() ? absl::OkStatus() : absl::FailedPreconditionError(ToAbsl(why));
}

absl::StatusOr<Trial> PlanTrial(const Request& request, Reading& reading, const ViewKey& key) {
  Trial trial{.key = key};
  ASSIGN_OR_RETURN(const RowsSoFar fresh, RowsWithin(reading, key, Basis::kObserved));
  ASSIGN_OR_RETURN(const RowsSoFar mature, RowsWithin(reading, key, Basis::kMature));
  if (!request.Text("basis")) {
    const bool needs_mature = fresh.silent > 0 && 2 * mature.all >= fresh.all;
    trial.key.basis = needs_mature ? Basis::kMature : Basis::kObserved;
  }
  const std::optional<Span> span = SpanOf(reading, trial.key);
  if (!span) {
    return absl::FailedPreconditionError(
        fmt::format("the window {} has no {} view", key.window.name, Name(trial.key.basis)));
  }
  trial.span = *span;
  if (trial.key.basis == Basis::kObserved && fresh.silent > 0) {
    trial.warnings.emplace_back("Labels of these rows may still be due, which flatters recall.");
  }

  const std::optional<std::string> split = request.Text("split");
  if (split == "none") return trial;
  const std::optional<Time> at = split ? ParseTime(*split) : std::nullopt;
  if (split && !at) return absl::InvalidArgumentError("split must be a time, or none");
  ASSIGN_OR_RETURN(trial.periods, Divide(reading.monitor(), key.selection, *span, at));
  if (at && !trial.periods) {
    return absl::FailedPreconditionError(
        fmt::format("the window {} has no rows on one side of the split", key.window.name));
  }
  return trial;
}

absl::StatusOr<std::optional<double>> ShareParameter(const Request& request,
                                                     const std::string& name) {
  ASSIGN_OR_RETURN(const std::optional<double> share, request.Number(name));
  if (share && (*share <= 0 || *share >= 1)) {
    return absl::InvalidArgumentError(fmt::format("{} must lie between 0 and 1", name));
  }
  return share;
}

}  // namespace hindsight
