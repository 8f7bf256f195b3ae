// What several analyses write alike. Each function adds members to the open object.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "lib/analysis/judging.h"
#include "lib/analysis/periods.h"
#include "lib/report/route.h"
#include "lib/stats/meta_analysis.h"

namespace hindsight {

// The object `key`: what `write(value)` adds, or else the reason that there is no value.
template <typename T>
void WriteOrExplain(JsonWriter& json, std::string_view key, const absl::StatusOr<T>& result,
                    const auto& write) {
  json.Object(key, [&] {
    if (result.ok()) return write(*result);
    json.Field("value", std::optional<double>());
    json.Field("reason", std::string(result.status().message()));
  });
}

void WriteCellFields(const std::optional<Cells>& cells, JsonWriter& json);
void WriteSpanFields(Span span, JsonWriter& json);
void WriteTestFields(const ChiSquaredTest& test, JsonWriter& json);
// Which rows an answer is about.
void WriteSubject(const Reading& reading, const ViewKey& key, Span span, JsonWriter& json);

// The random-effects odds ratio, the bivariate model and its summary curve.
void WritePooled(std::span<const Confusion> tables, ZeroCells rule, JsonWriter& json);

// From one in ten thousand to nine in ten.
std::span<const double> UsualPrevalences();

// The rows of a draft that has them. On `estimated`, with the delay's doubt in their variances.
Weighed WeighedOf(const Draft& draft);
// The view that the request names, likewise. FailedPrecondition where it has no table.
absl::StatusOr<Draft> DraftAsked(const Request& request, Reading& reading);
// The view's weighed rows over `span`. FailedPrecondition where its basis has nothing to say.
absl::StatusOr<Weighed> WeighSpan(Reading& reading, const ViewKey& key, Span span);
// FailedPrecondition, with the reason, where a side is too thin for curves or calibration.
absl::Status RequireOutcomes(const Weighed& weighed);

inline constexpr Parameter kSplitParameter = {
    "split", "When the later period starts, or `none`. By default it has half of the rows."};

// The rows on which to choose something, and those on which to judge it.
struct Trial {
  ViewKey key;
  Span span;
  std::optional<Periods> periods;  // None: it is chosen and judged on all of `span`.
  std::vector<std::string> warnings;
};

// Unless the request names a basis, takes `mature` where some rows have no label and it has half as
// many rows as `observed`.
absl::StatusOr<Trial> PlanTrial(const Request& request, Reading& reading, const ViewKey& key);

// A parameter that must lie strictly between 0 and 1.
absl::StatusOr<std::optional<double>> ShareParameter(const Request& request,
                                                     const std::string& name);

}  // namespace hindsight
