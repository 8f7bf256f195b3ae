#include "lib/report/views/view.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "lib/base/text.h"
#include "lib/maturity/measure.h"
#include "lib/report/views/counted_bases.h"
#include "lib/report/views/estimated_basis.h"
#include "lib/report/views/expected_basis.h"

namespace hindsight {
namespace {

ViewStep BasisStep(Basis basis) {
  switch (basis) {
    case Basis::kObserved:
      return ObservedBasis;
    case Basis::kMature:
      return MatureBasis;
    case Basis::kEstimated:
      return EstimatedBasis;
    case Basis::kExpected:
      return ExpectedBasis;
  }
  return nullptr;
}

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

absl::StatusOr<Span> RequireSpan(const Reading& reading, const ViewKey& key) {
  if (const std::optional<Span> span = SpanOf(reading, key)) return *span;
  return absl::FailedPreconditionError(
      fmt::format("the window {} has no {} view", key.window.name, Name(key.basis)));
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
