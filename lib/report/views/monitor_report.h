// One monitor's views, and what the sections add to them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/report/views/view.h"

namespace hindsight {

// What to report. An empty name means every one.
struct Scope {
  std::string monitor;
  std::string model;
  std::string window;
  std::vector<Basis> bases = {kBases.begin(), kBases.end()};  // Of the views of all rows.
  std::vector<Basis> slice_bases = bases;                     // Of the views of slices.
  std::string slice;                                          // A field path.
  std::optional<std::string> value;
  bool sections = true;        // Drift, comparisons and the like.
  bool exported_only = false;  // Only what a scrape needs.

  bool HasModel(std::string_view name) const { return model.empty() || model == name; }
  bool HasWindow(const Window& one) const { return window.empty() || window == one.name; }
};

struct MonitorReport {
  std::shared_ptr<Reading> reading;
  Scope scope;
  std::vector<View> views;  // Of all rows: by model, then window, then basis.
  std::vector<std::string> warnings;
  std::vector<std::shared_ptr<const Section>> sections;

  const View* Find(std::string_view model, std::string_view window, Basis basis) const;
};

// Adds a section, or warnings, to a report that has its views.
using ReportStep = absl::Status (*)(MonitorReport& report);

}  // namespace hindsight
