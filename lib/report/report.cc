#include "lib/report/report.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lib/base/text.h"
#include "lib/report/multiclass_view.h"
#include "lib/report/parts.h"
#include "lib/report/scrape.h"

namespace hindsight {
namespace {

// The view as a report shows it.
absl::StatusOr<View> BuildView(Reading& reading, const ViewKey& key, Span span,
                               std::span<const Metric* const> metrics) {
  if (!reading.settings().classes.empty()) return BuildMulticlassView(reading, key, span, metrics);
  ASSIGN_OR_RETURN(Draft draft, DraftView(reading, key, span, metrics));
  for (const ViewStep step : ViewSteps()) RETURN_IF_ERROR(step(reading, draft));
  return std::move(draft.view);
}

// How complete a fresh window's labels are holds on any basis, but only `estimated` works it out.
absl::Status ShareCompleteness(Reading& reading, const ViewKey& estimated, std::span<View> views) {
  const std::optional<Span> span = SpanOf(reading, estimated);
  const auto lacks = [](const View& view) { return view.key.basis != Basis::kMature; };
  if (!span || std::ranges::none_of(views, lacks)) return absl::OkStatus();
  std::optional<double> completeness;
  const auto basis_of = [](const View& view) { return view.key.basis; };
  if (const auto own = std::ranges::find(views, Basis::kEstimated, basis_of); own != views.end()) {
    completeness = own->completeness;
  } else {
    ASSIGN_OR_RETURN(const View view, BuildView(reading, estimated, *span, {}));
    completeness = view.completeness;
  }
  for (View& view : views) {
    if (lacks(view)) view.completeness = completeness;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<View>> ViewsOf(Reading& reading, const Scope& scope,
                                          const Selection& selection) {
  const bool sliced = selection.slice.has_value();
  std::vector<View> views;
  for (const Window& window : reading.settings().windows) {
    if (!scope.HasWindow(window)) continue;
    const size_t first = views.size();
    for (const Basis basis : sliced ? scope.slice_bases : scope.bases) {
      const ViewKey key{selection, window, basis};
      const std::optional<Span> span = SpanOf(reading, key);
      if (!span) continue;
      std::vector<const Metric*> metrics(AllMetrics().begin(), AllMetrics().end());
      if (scope.exported_only) metrics = ExportedMetrics(reading.settings(), key);
      ASSIGN_OR_RETURN(View view, BuildView(reading, key, *span, metrics));
      views.push_back(std::move(view));
    }
    if (scope.exported_only) continue;
    RETURN_IF_ERROR(ShareCompleteness(reading, {selection, window, Basis::kEstimated},
                                      std::span(views).subspan(first)));
  }
  return views;
}

// The model whose rows are exactly those of `(acting)`, so that their slices have the same figures.
// Empty if there is none.
absl::StatusOr<std::string> OnlyActingModel(const MonitorSnapshot& monitor) {
  std::string found;
  for (const ModelSeen& model : monitor.models()) {
    std::set<Role> roles;
    RETURN_IF_ERROR(monitor.Visit({.model = model.name}, {}, [&](Span, const Tally& tally) {
      tally.sums.VisitRows([&](Stratum stratum, double) { roles.insert(stratum.role); });
    }));
    if (roles == std::set{Role::kShadow}) continue;
    if (roles != std::set{Role::kActing} || !found.empty()) return "";
    found = model.name;
  }
  return found;
}

absl::StatusOr<MonitorReport> ReportOf(std::shared_ptr<Reading> reading, const Scope& scope) {
  MonitorReport report{.reading = std::move(reading), .scope = scope};
  for (const std::string& model : report.reading->models()) {
    if (!scope.HasModel(model)) continue;
    ASSIGN_OR_RETURN(std::vector<View> views, ViewsOf(*report.reading, scope, {.model = model}));
    std::ranges::move(views, std::back_inserter(report.views));
  }
  if (!scope.sections) return report;
  for (const ReportStep step : ReportSteps()) RETURN_IF_ERROR(step(report));
  return report;
}

}  // namespace

absl::Status VisitViews(const MonitorReport& report,
                        const std::function<void(const View&)>& visit) {
  const Scope& scope = report.scope;
  const std::shared_ptr<Reading>& reading = report.reading;
  for (const View& view : report.views) visit(view);
  if (scope.slice_bases.empty()) return absl::OkStatus();
  std::vector<SliceValue> values = reading->monitor().slice_values();
  std::erase_if(values, [&](const SliceValue& value) {
    return (!scope.slice.empty() && scope.slice != value.slice) ||
           (scope.value && *scope.value != value.value);
  });
  std::string twin;
  if (scope.model.empty() && values.size() > 1) {
    ASSIGN_OR_RETURN(twin, OnlyActingModel(reading->monitor()));
  }
  for (const std::string& model : reading->models()) {
    if (!scope.HasModel(model) || model == twin) continue;
    for (const SliceValue& value : values) {
      ASSIGN_OR_RETURN(std::vector<View> sliced,
                       ViewsOf(*reading, scope, {.model = model, .slice = value}));
      // Most pairs of a retired model and a value have no rows, and would only fill the report.
      if (!scope.value && std::ranges::none_of(sliced, &View::rows)) continue;
      for (const View& view : sliced) visit(view);
      if (model != kActingName || twin.empty()) continue;
      for (View& view : sliced) {
        view.key.selection.model = twin;
        visit(view);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Report::VisitMonitors(
    const std::function<absl::Status(const MonitorReport&)>& visit) const {
  for (size_t place = 0; place < snapshot.monitors.size(); ++place) {
    const auto& monitor = snapshot.monitors[place];
    if (!scope.monitor.empty() && scope.monitor != monitor->settings().name) continue;
    ASSIGN_OR_RETURN(auto reading, Reading::Of(monitor, kept));
    ASSIGN_OR_RETURN(MonitorReport report, ReportOf(std::move(reading), scope));
    if (extra.contains(place)) report.sections.push_back(extra.at(place));
    RETURN_IF_ERROR(visit(report));
  }
  return absl::OkStatus();
}

}  // namespace hindsight
