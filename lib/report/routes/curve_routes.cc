#include "lib/report/routes/curve_routes.h"

#include "lib/analysis/periods.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/report/writers/wording.h"
#include "lib/stats/diagnostics.h"
#include "lib/stats/money.h"
#include "lib/stats/ranking.h"

namespace hindsight {
namespace {

constexpr Parameter kCurveParameters[] = {
    {"points", "The most points to give, from 10 to 10,000. By default 200.", true},
    {"max_fpr", "Where the partial AUC ends. By default `fixed_fpr`, or 0.1.", true},
};

constexpr Parameter kPrevalenceParameters[] = {
    {"prevalence", "One more prevalence for the table. By default the monitor's.", true},
};

void WriteCurvePoint(const CutOff& point, const Table& table, double days,
                     const std::optional<Cells>& costs, JsonWriter& json) {
  const Confusion cells = point.confusion();
  json.Field("recall", Recall(cells).value);
  json.Field("fpr", Fpr(cells).value);
  json.Field("precision", Precision(cells).value);
  json.Field("flag_rate", point.flagged_rows / table.all_rows);
  // The gain curve's other axis: the flagged share of the rows that have an outcome.
  json.Field("depth", ShareOf(cells.tp + cells.fp, cells.fn + cells.tn).value);
  WriteCellFields(point.cells, json);
  json.Field("alerts_per_day", point.flagged_rows / days);
  if (costs) json.Field("cost", TotalCost(point.cells, *costs));
}

absl::Status AnswerCurves(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  ASSIGN_OR_RETURN(const std::optional<double> points, request.Number("points"));
  if (points && (*points < 10 || *points > 10'000)) {
    return absl::InvalidArgumentError("points must be from 10 to 10,000");
  }
  ASSIGN_OR_RETURN(const std::optional<double> asked_fpr, request.Fraction("max_fpr"));
  const MonitorSettings& settings = reading->settings();
  const double max_fpr = asked_fpr.value_or(settings.fixed_fpr.value_or(0.1));
  ASSIGN_OR_RETURN(const Draft draft, request.DraftedForAnalysis(*reading));
  const Weighed& weighed = *draft.weighed;
  RETURN_IF_ERROR(RequireOutcomes(weighed));

  WriteSubject(*reading, draft.view.key, draft.view.span, json);
  json.Field("exact", weighed.table.exact);
  json.Field("auc", Judge(weighed, Auc));
  json.Field("average_precision", Judge(weighed, AveragePrecision));
  json.Field("max_fpr", max_fpr);
  json.Field("partial_auc",
             Judge(weighed, [&](const Table& table) { return PartialAuc(table, max_fpr); }));
  const double days =
      DaysCovered(reading->monitor(), draft.view.key.selection.model, draft.view.span);
  json.Object("current", [&] {
    json.Field("threshold", ThresholdInForce(settings));
    WriteCurvePoint(AsFlagged(weighed.table), weighed.table, days, CellCosts(settings), json);
  });
  json.Objects("points", Thinned(CutOffs(weighed.table), static_cast<size_t>(points.value_or(200))),
               [&](const CutOff& point) {
                 json.Field("threshold", SentThreshold(settings.score, point.threshold));
                 WriteCurvePoint(point, weighed.table, days, CellCosts(settings), json);
               });
  return absl::OkStatus();
}

absl::Status AnswerPrevalence(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  ASSIGN_OR_RETURN(std::optional<double> stated, request.Fraction("prevalence"));
  if (!stated) stated = reading->settings().prevalence;
  ASSIGN_OR_RETURN(const Draft draft, request.DraftedForAnalysis(*reading));
  const auto write = [&](std::string_view key, const auto& statistic) {
    json.Field(key, Judge(*draft.weighed,
                          [&](const Table& table) { return statistic(Confusion::Of(table)); }));
  };
  const auto write_row = [&](double prevalence) {
    json.Field("prevalence", prevalence);
    write("precision", [&](const Confusion& cells) { return PrecisionAt(cells, prevalence); });
    write("npv", [&](const Confusion& cells) { return NpvAt(cells, prevalence); });
  };

  WriteSubject(*reading, draft.view.key, draft.view.span, json);
  write("prevalence", Prevalence);
  write("recall", Recall);
  write("specificity", Specificity);
  write("lr_positive", LrPositive);
  write("lr_negative", LrNegative);
  if (stated) json.Object("stated", [&] { write_row(*stated); });
  json.Objects("predictive_values", kUsualPrevalences, write_row);
  return absl::OkStatus();
}

}  // namespace

const Route kCurvesRoute = {"/api/v1/curves", "ROC, precision-recall and gain curves", AnswerCurves,
                            kCurveParameters};

const Route kPrevalenceRoute = {"/api/v1/prevalence",
                                "Likelihood ratios, and predictive values at other prevalences",
                                AnswerPrevalence, kPrevalenceParameters};

}  // namespace hindsight
