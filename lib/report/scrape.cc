#include "lib/report/scrape.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/report/report.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

constexpr std::string_view kSliceViewLabels = "monitor, model, window, basis, slice, value";

constexpr Family kConfusion{"hindsight_confusion", "monitor, model, window, basis, cell",
                            "Rows in one cell of the confusion matrix: tp, fp, fn or tn."};
constexpr Family kViewRows{"hindsight_rows", kViewLabels,
                           "Rows in the window, with an outcome or not."};
constexpr Family kUnlabelledRows{"hindsight_unlabelled_rows", kViewLabels,
                                 "Rows in the window that have no outcome."};
constexpr Family kCompleteness{"hindsight_label_completeness", kViewLabels,
                               "Share of the window's missed positives that is due by now."};
constexpr Family kUndefined{
    "hindsight_undefined", "monitor, model, window, basis, metric, reason",
    "1 for a headline metric, or one with an objective, that has no value."};
constexpr std::array kViewFamilies = {&kConfusion, &kViewRows, &kUnlabelledRows, &kCompleteness,
                                      &kUndefined};

bool IsHeadline(std::string_view key) {
  return key == "precision" || key == "recall" || key == "auc";
}

bool IsAskedFor(const MonitorSettings& settings, const Metric& metric) {
  return std::ranges::count(settings.exported, metric.key) > 0 ||
         settings.objectives.contains(std::string(metric.key));
}

Exposition::Values With(Exposition::Values labels, const Exposition::Values& more) {
  labels.insert(labels.end(), more.begin(), more.end());
  return labels;
}

void ExportMetric(const Metric& metric, const Estimate& estimate, bool with_interval,
                  const Exposition::Values& labels, bool sliced, Exposition& out) {
  const std::string name = fmt::format("hindsight_{}{}", sliced ? "slice_" : "", metric.key);
  const std::string_view names = sliced ? kSliceViewLabels : kViewLabels;
  out.Add({name, names, metric.help}, labels, estimate.value);
  if (!with_interval) return;
  out.Add({name + "_lower", names, "Lower end of the 95% interval, or of the worst case."}, labels,
          estimate.lower);
  out.Add({name + "_upper", names, "Upper end of the 95% interval, or of the worst case."}, labels,
          estimate.upper);
}

void ExportCounts(const View& view, const Exposition::Values& labels, Exposition& out) {
  out.Add(kCompleteness, labels, view.completeness);
  if (view.key.basis == Basis::kEstimated) {
    // The figure that it qualifies most, whose own scrape has no time for a nowcast.
    Exposition::Values of_observed = labels;
    of_observed.back() = Name(Basis::kObserved);
    out.Add(kCompleteness, of_observed, view.completeness);
  }
  if (view.key.basis == Basis::kObserved || view.key.basis == Basis::kMature) {
    out.Add(kViewRows, labels, view.rows);
    out.Add(kUnlabelledRows, labels, view.unlabelled);
  }
  if (!view.cells) return;
  for (const auto& [name, cell] : kCellNames) {
    out.Add(kConfusion, With(labels, {name}), (*view.cells).*cell);
  }
}

void ExportView(const View& view, const MonitorSettings& settings, Exposition& out) {
  const std::optional<SliceValue>& slice = view.key.selection.slice;
  Exposition::Values labels = {settings.name, view.key.selection.model, view.key.window.name,
                               Name(view.key.basis)};
  if (slice) labels = With(std::move(labels), {slice->slice, slice->value});
  for (size_t i = 0; i < view.metrics.size(); ++i) {
    const Metric& metric = *view.metrics[i];
    const Estimate& estimate = view.estimates[i];
    const bool asked = !slice && IsAskedFor(settings, metric);
    ExportMetric(metric, estimate, asked || metric.exported == Exported::kWithInterval, labels,
                 slice.has_value(), out);
    if (slice || estimate.value) continue;
    if (IsHeadline(metric.key) || settings.objectives.contains(std::string(metric.key))) {
      out.Add(kUndefined, With(labels, {metric.key, estimate.reason}), 1);
    }
  }
  if (slice) return;
  ExportCounts(view, labels, out);
  for (const auto& section : view.sections) section->Export(labels, out);
}

// Exports the sections, and the views that `wanted` picks.
absl::StatusOr<Exposition> Scrape(const Snapshot& snapshot, const Scope& scope, const auto& wanted,
                                  Exposition out) {
  const auto export_monitor = [&](const MonitorReport& monitor) {
    const MonitorSettings& settings = monitor.reading->settings();
    RETURN_IF_ERROR(VisitViews(monitor, [&](const View& view) {
      if (wanted(view.key)) ExportView(view, settings, out);
    }));
    for (const auto& section : monitor.sections) section->Export({settings.name}, out);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR((Report{snapshot, scope}.VisitMonitors(export_monitor)));
  out.Settle();
  return out;
}

bool IsFresh(const ViewKey& key) { return key.basis == Basis::kObserved && !key.selection.slice; }

}  // namespace

std::vector<const Metric*> ExportedMetrics(const MonitorSettings& settings, const ViewKey& key) {
  std::vector<const Metric*> metrics;
  for (const Metric& metric : Catalogue()) {
    const bool of_model = metric.exported != Exported::kOnRequest || IsAskedFor(settings, metric);
    const bool corrected = key.basis == Basis::kEstimated || key.basis == Basis::kMature;
    const bool of_slice = metric.key == "flag_rate" ||
                          (corrected && (metric.key == "precision" || metric.key == "recall"));
    if (key.selection.slice ? of_slice : of_model) metrics.push_back(&metric);
  }
  return metrics;
}

absl::StatusOr<Exposition> ScrapeFresh(const Snapshot& snapshot) {
  const Scope scope{
      .bases = {Basis::kObserved}, .slice_bases = {}, .sections = false, .exported_only = true};
  return Scrape(snapshot, scope, IsFresh, ScrapeCounts(snapshot));
}

absl::StatusOr<Exposition> ScrapeRest(const Snapshot& snapshot) {
  const Scope scope{.slice_bases = {Basis::kObserved, Basis::kEstimated, Basis::kMature},
                    .exported_only = true};
  return Scrape(snapshot, scope, std::not_fn(IsFresh), Exposition());
}

Families ViewFamilies() { return kViewFamilies; }

}  // namespace hindsight
