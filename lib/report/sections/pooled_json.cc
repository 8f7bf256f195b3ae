#include "lib/report/sections/pooled_json.h"

#include <cmath>
#include <vector>

#include "lib/report/views/json_fields.h"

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

}  // namespace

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

}  // namespace hindsight
