#include "lib/report/report_route.h"

#include <array>

#include "lib/report/render.h"

namespace hindsight {
namespace {

// A misspelt filter must not pass for an empty report, so some monitor has to have what it names.
absl::Status CheckFilters(const Request& request) {
  const std::optional<std::string> name = request.Text("monitor");
  absl::Status status = absl::OkStatus();
  if (name) {
    ASSIGN_OR_RETURN(const auto reading, request.Monitor());
    return request.Key(*reading).status();
  }
  for (const auto& monitor : request.snapshot().monitors) {
    status = request.Key(Reading(monitor, LabelRules(monitor->settings(), {}))).status();
    if (status.ok()) break;
  }
  return status;
}

absl::StatusOr<bool> Switch(const Request& request, const std::string& name) {
  const std::string text = request.Text(name).value_or("true");
  if (text == "true" || text == "false") return text == "true";
  return absl::InvalidArgumentError(name + " must be true or false");
}

absl::Status AnswerReport(const Request& request, JsonWriter& json) {
  RETURN_IF_ERROR(CheckFilters(request));
  Scope scope{.monitor = request.Text("monitor").value_or(""),
              .model = request.Text("model").value_or(""),
              .window = request.Text("window").value_or(""),
              .slice = request.Text("slice").value_or(""),
              .value = request.Text("value")};
  if (request.Text("basis")) {
    ASSIGN_OR_RETURN(const Basis basis, request.BasisOr(Basis::kObserved));
    scope.bases = scope.slice_bases = {basis};
  }
  ASSIGN_OR_RETURN(const bool slices, Switch(request, "slices"));
  if (!slices) scope.slice_bases.clear();
  ASSIGN_OR_RETURN(scope.sections, Switch(request, "sections"));
  return WriteJson({request.snapshot(), scope, {}, request.kept()}, json);
}

void WriteChoices(const std::shared_ptr<const MonitorSnapshot>& monitor, JsonWriter& json) {
  const MonitorSettings& settings = monitor->settings();
  json.Field("name", settings.name);
  json.Field("models", Reading(monitor, LabelRules(settings, {})).models());
  json.Array("windows", [&] {
    for (const Window& window : settings.windows) json.Value(window.name);
  });
  json.Field("default_window", LongestWindow(settings, /*finite=*/true).name);
  json.Array("bases", [&] {
    for (const Basis basis : kBases) {
      const bool counted = basis == Basis::kObserved || basis == Basis::kMature;
      if (counted || settings.estimate) json.Value(Name(basis));
    }
  });
  json.Field("classes", settings.classes);
  const std::vector<SliceValue> values = monitor->slice_values();
  json.Objects("slices", settings.slices, [&](const FieldPath& slice) {
    json.Field("name", slice);
    json.Array("values", [&] {
      for (const SliceValue& value : values) {
        if (value.slice == slice) json.Value(value.value);
      }
    });
  });
}

absl::Status AnswerMonitors(const Request& request, JsonWriter& json) {
  json.Field("as_of", request.snapshot().as_of);
  json.Objects("monitors", request.snapshot().monitors,
               [&](const auto& monitor) { WriteChoices(monitor, json); });
  return absl::OkStatus();
}

constexpr std::array kReportParameters = {
    Parameter{"slices", "`false` leaves out the views and the analysis of slices."},
    Parameter{"sections", "`false` leaves out warnings, drift, comparisons and the like."}};

}  // namespace

const Route kReportRoute{"/api/v1/report",
                         "The report. Each filter narrows it; with none it holds every view.",
                         AnswerReport, kReportParameters};
const Route kMonitorsRoute{
    "/api/v1/monitors", "The monitors, with the values that each filter can take.", AnswerMonitors};

}  // namespace hindsight
