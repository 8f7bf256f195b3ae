// A view: the figures of one model, slice and window on one basis.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/maturity/weigh.h"
#include "lib/report/views/reading.h"
#include "lib/report/views/section.h"

namespace hindsight {

enum class Basis { kObserved, kEstimated, kExpected, kMature };
inline constexpr std::array kBases = {Basis::kObserved, Basis::kEstimated, Basis::kExpected,
                                      Basis::kMature};

constexpr std::string_view Name(Basis basis) {
  constexpr std::array kNames = {"observed", "estimated", "expected", "mature"};
  return kNames[static_cast<size_t>(basis)];
}

struct ViewKey {
  Selection selection;
  Window window;
  Basis basis = Basis::kObserved;
};

struct View {
  ViewKey key;
  Span span;
  std::optional<double> completeness;
  double rows = 0;
  double unlabelled = 0;
  double excluded = 0;
  std::optional<Cells> cells;          // None where the basis has nothing to say.
  std::vector<const Metric*> metrics;  // Those asked for.
  std::vector<Estimate> estimates;     // One for each.
  std::vector<SideSummary> sides;
  bool reported_only = false;
  std::vector<std::string> notes;
  std::vector<std::shared_ptr<const Section>> sections;

  const Estimate* Find(std::string_view metric) const;
};

// A view, and what it was made from: too large to keep for many.
struct Draft {
  View view;
  std::shared_ptr<const WindowRows> rows;
  std::optional<Weighed> weighed;  // None where the basis has nothing to say.
  std::string refusal;             // Then, why.

  // Keeps `result`, and takes the view's cells, estimates and notes from it.
  void Take(Weighed result);
  // Only the figures of flagged rows. The table is withheld, as curves drawn from it need the
  // misses.
  void TakeWithoutMisses(Weighed result, const std::string& reason);
  // Leaves the view with no cells, and every metric null for this reason.
  void Refuse(const std::string& reason);
};

// One step in making a view. A basis's step finds the key, span, metrics, rows and plain counts
// set, and calls Take or Refuse; later steps add to the view.
using ViewStep = absl::Status (*)(Reading& reading, Draft& draft);

// The prediction times of a view. None where the monitor has no such view.
std::optional<Span> SpanOf(const Reading& reading, const ViewKey& key);
absl::StatusOr<Span> RequireSpan(const Reading& reading,
                                 const ViewKey& key);  // Or FailedPrecondition.

// Weighs and measures the rows of one class, or of a binary monitor, over any span.
absl::StatusOr<Draft> DraftView(Reading& reading, const ViewKey& key, Span span,
                                std::span<const Metric* const> metrics);

// With `finite`, `all` is chosen only if there is no other.
const Window& LongestWindow(const MonitorSettings& settings, bool finite);

// The whole catalogue.
std::span<const Metric* const> AllMetrics();

}  // namespace hindsight
