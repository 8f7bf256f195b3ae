// Everything that a snapshot says. The renderers are in render.h and scrape.h.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "lib/report/views/monitor_report.h"

namespace hindsight {

// The report's views, then the slices'. There can be tens of thousands of these, so each is
// computed for the call and then dropped.
absl::Status VisitViews(const MonitorReport& report, const std::function<void(const View&)>& visit);

// By a monitor's place: what its text and JSON show that a snapshot does not hold.
using ExtraSections = std::map<size_t, std::shared_ptr<const Section>>;

struct Report {
  const Snapshot& snapshot;
  Scope scope;
  ExtraSections extra;
  std::shared_ptr<Reading>* kept = nullptr;  // As in Reading::Of.

  // Each monitor's is computed for the call and then dropped, so that a hundred take no more
  // memory than one.
  absl::Status VisitMonitors(const std::function<absl::Status(const MonitorReport&)>& visit) const;
};

}  // namespace hindsight
