#include "lib/report/sections/calibration_section.h"

#include "lib/report/routes/trial.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/stats/calibration.h"
#include "lib/stats/logistic_fit.h"
#include "lib/stats/losses.h"

namespace hindsight {
namespace {

constexpr int kDeciles = 10;

constexpr Parameter kCalibrationParameters[] = {
    {"bins", "How many quantile bins, from 2 to 100. By default 10.", true},
    kSplitParameter,
};

class CalibrationSection final : public Section {
 public:
  CalibrationSection(const Weighed& weighed, int bins)
      : observed_to_expected_(Judge(weighed, ObservedToExpected)),
        test_(absl::FailedPreconditionError(observed_to_expected_.reason)) {
    if (!WhyUnknown(weighed).empty() || !weighed.table.probability) return;
    bins_ = QuantileBins(weighed.table, bins);
    test_ = HosmerLemeshow(bins_);
  }

  void WriteJson(JsonWriter& json) const override {
    json.Object("calibration", [&] { WriteMembers(json); });
  }

  void WriteMembers(JsonWriter& json) const {
    json.Field("observed_to_expected", observed_to_expected_);
    WriteOrExplain(json, "hosmer_lemeshow", test_,
                   [&](const ChiSquaredTest& test) { WriteTestFields(test, json); });
    json.Objects("reliability", bins_, [&](const ReliabilityBin& bin) {
      json.Field("lowest", bin.lowest);
      json.Field("highest", bin.highest);
      json.Field("rows", bin.rows());
      json.Field("predicted", bin.predicted());
      json.Field("observed", bin.observed());
    });
  }

 private:
  Estimate observed_to_expected_;
  absl::StatusOr<ChiSquaredTest> test_;
  std::vector<ReliabilityBin> bins_;
};

void WriteLosses(const Table& table, JsonWriter& json) {
  json.Field("brier", Brier(table));
  json.Field("log_loss", LogLoss(table));
  json.Field("ece", Ece(table));
}

// All that a scoring service needs to apply it.
void WriteMap(const Recalibration& map, Recalibration::Method method, const ScoreSettings& score,
              JsonWriter& json) {
  const char* const reversed = score.probability ? "1 - score" : "-score";
  json.Field("x", score.higher_is_positive ? "score" : reversed);
  switch (method) {
    case Recalibration::Method::kPlatt:
      json.Field("formula", map.of_logit ? "sigmoid(intercept + slope * logit(x))"
                                         : "sigmoid(intercept + slope * x)");
      json.Field("intercept", map.intercept);
      json.Field("slope", map.slope);
      return;
    case Recalibration::Method::kTemperature:
      json.Field("formula", "sigmoid(logit(x) / temperature)");
      json.Field("temperature", 1 / map.slope);
      return;
    case Recalibration::Method::kIsotonic:
      json.Field("formula", "straight lines between the knots, level beyond the ends");
      json.Objects("knots", map.knots, [&](const Recalibration::Knot& knot) {
        json.Field("x", knot.score);
        json.Field("probability", knot.probability);
      });
  }
}

absl::Status WriteRecalibrations(Reading& reading, Trial& trial, JsonWriter& json) {
  const Periods periods = trial.periods.value_or(Periods{trial.span, trial.span});
  ASSIGN_OR_RETURN(const Weighed earlier, WeighSpan(reading, trial.key, periods.earlier));
  ASSIGN_OR_RETURN(const Weighed later, WeighSpan(reading, trial.key, periods.later));
  RETURN_IF_ERROR(RequireOutcomes(earlier));
  RETURN_IF_ERROR(RequireOutcomes(later));
  if (!trial.periods) {
    trial.warnings.emplace_back("Each map is fitted on the rows that judge it, which flatters it.");
  }
  json.Object("recalibration", [&] {
    json.Field("held_out", trial.periods.has_value());
    json.Object("fitted_on", [&] { WriteSpanFields(periods.earlier, json); });
    json.Object("judged_on", [&] { WriteSpanFields(periods.later, json); });
    json.Object("unchanged", [&] { WriteLosses(later.table, json); });
    using Method = Recalibration::Method;
    for (const auto& named : {std::pair{"platt", Method::kPlatt},
                              {"temperature", Method::kTemperature},
                              {"isotonic", Method::kIsotonic}}) {
      const auto write = [&](const Recalibration& map) {
        WriteLosses(Recalibrated(later.table, map), json);
        json.Object("map", [&] { WriteMap(map, named.second, reading.settings().score, json); });
      };
      WriteOrExplain(json, named.first, FitRecalibration(earlier.table, named.second), write);
    }
  });
  return absl::OkStatus();
}

absl::Status AnswerCalibration(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const auto reading, request.Monitor());
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  ASSIGN_OR_RETURN(const std::optional<double> bins, request.Number("bins"));
  if (bins && (*bins < 2 || *bins > 100)) {
    return absl::InvalidArgumentError("bins must be from 2 to 100");
  }
  ASSIGN_OR_RETURN(Trial trial, PlanTrial(request, *reading, key));
  ASSIGN_OR_RETURN(const Weighed weighed, WeighSpan(*reading, trial.key, trial.span));
  RETURN_IF_ERROR(RequireOutcomes(weighed));

  WriteSubject(*reading, trial.key, trial.span, json);
  const auto write_term = [&](std::string_view name, FreeTerms free, Estimate LogisticFit::*term) {
    json.Field(name, Judge(weighed, [&](const Table& table) {
                 return table.probability ? FitLogistic(table, free).*term
                                          : Estimate::Undefined(kNotProbabilities);
               }));
  };
  write_term("calibration_slope", FreeTerms::kBoth, &LogisticFit::slope);
  write_term("calibration_intercept", FreeTerms::kBoth, &LogisticFit::intercept);
  write_term("intercept_in_the_large", FreeTerms::kIntercept, &LogisticFit::intercept);
  CalibrationSection(weighed, static_cast<int>(bins.value_or(kDeciles))).WriteMembers(json);
  RETURN_IF_ERROR(WriteRecalibrations(*reading, trial, json));
  json.Field("warnings", trial.warnings);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddCalibration(Reading& reading, Draft& draft) {
  const ViewKey& key = draft.view.key;
  // Only a whole report shows it, and that asks for every metric.
  const bool wanted = draft.view.metrics.size() == Catalogue().size() && !key.selection.slice &&
                      key.basis != Basis::kExpected && reading.settings().score.probability;
  if (wanted && draft.weighed) {
    draft.view.sections.push_back(std::make_shared<CalibrationSection>(WeighedOf(draft), kDeciles));
  }
  return absl::OkStatus();
}

const Route kCalibrationRoute = {"/api/v1/calibration",
                                 "The reliability diagram, its tests, and maps that recalibrate",
                                 AnswerCalibration, kCalibrationParameters};

}  // namespace hindsight
