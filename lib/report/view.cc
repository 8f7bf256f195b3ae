#include "lib/report/view.h"

#include <algorithm>
#include <utility>

#include "lib/base/text.h"
#include "lib/report/decisions.h"
#include "lib/report/parts.h"

namespace hindsight {
namespace {

bool ActingIsUnknown(const ViewKey& key, const Strata& strata) {
  return key.selection.model == kActingName &&
         std::ranges::any_of(strata.columns, [](const auto& entry) {
           return entry.second.stratum.role == Role::kUnknown;
         });
}

}  // namespace

const Estimate* View::Find(std::string_view metric) const {
  const auto place = std::ranges::find(metrics, metric, &Metric::key);
  return place == metrics.end() ? nullptr : &estimates[place - metrics.begin()];
}

void Draft::Take(Weighed result) {
  view.cells = result.table.cells;
  view.estimates = Measure(result, view.metrics);
  view.sides = result.sides;
  view.reported_only = result.reported_only;
  view.notes.insert(view.notes.end(), result.notes.begin(), result.notes.end());
  weighed = std::move(result);
}

void Draft::TakeWithoutMisses(Weighed result, const std::string& reason) {
  const std::vector<const Metric*> metrics = std::exchange(view.metrics, {});
  std::vector<Estimate> estimates;
  for (const Metric* const& metric : metrics) {
    const bool in_sight = metric->needs == Needs::kNone || metric->needs == Needs::kFlagged;
    estimates.push_back(in_sight ? Measure(result, {&metric, 1}).front()
                                 : Estimate::Undefined(reason));
  }
  Take(std::move(result));
  view.metrics = metrics;
  view.estimates = std::move(estimates);
  weighed.reset();
  refusal = reason;
}

void Draft::Refuse(const std::string& reason) {
  view.cells.reset();
  view.estimates.assign(view.metrics.size(), Estimate::Undefined(reason));
  refusal = reason;
  weighed.reset();
}

std::optional<Span> SpanOf(const Reading& reading, const ViewKey& key) {
  if (key.basis == Basis::kMature) return reading.monitor().Mature(key.window);
  if (key.basis != Basis::kObserved && !reading.settings().estimate) return std::nullopt;
  return reading.monitor().Fresh(key.window);
}

absl::StatusOr<Draft> DraftView(Reading& reading, const ViewKey& key, Span span,
                                std::span<const Metric* const> metrics) {
  Draft draft{.view = {.key = key, .span = span, .metrics = {metrics.begin(), metrics.end()}}};
  ASSIGN_OR_RETURN(draft.rows, reading.Rows(key.selection, span));
  if (ActingIsUnknown(key, draft.rows->strata)) {
    draft.Refuse(kActingUnknown);
    return draft;
  }
  const RowCounts counts = CountPlainRows(draft.rows->strata, reading.rules());
  draft.view.rows = counts.rows;
  draft.view.unlabelled = counts.unlabelled;
  draft.view.excluded = counts.excluded;
  RETURN_IF_ERROR(BasisStep(key.basis)(reading, draft));
  return draft;
}

absl::StatusOr<View> BuildView(Reading& reading, const ViewKey& key, Span span,
                               std::span<const Metric* const> metrics) {
  if (!reading.settings().classes.empty()) return BuildMulticlassView(reading, key, span, metrics);
  ASSIGN_OR_RETURN(Draft draft, DraftView(reading, key, span, metrics));
  for (const ViewStep step : ViewSteps()) RETURN_IF_ERROR(step(reading, draft));
  return std::move(draft.view);
}

const Window& LongestWindow(const MonitorSettings& settings, bool finite) {
  return *std::ranges::max_element(settings.windows, {}, [&](const Window& window) {
    return window.length.value_or(finite ? Duration::min() : Duration::max());
  });
}

std::span<const Metric* const> AllMetrics() {
  static const std::vector<const Metric*> metrics = [] {
    std::vector<const Metric*> all;
    for (const Metric& metric : Catalogue()) all.push_back(&metric);
    return all;
  }();
  return metrics;
}

}  // namespace hindsight
