// Every metric, declared once. The report, the scrape and docs/metrics.md all follow this list.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lib/stats/estimate.h"
#include "lib/stats/table.h"

namespace hindsight {

// Which rows' outcomes a metric depends on.
enum class Needs { kNone, kFlagged, kUnflagged, kAll };

enum class Exported { kOnRequest, kValue, kWithInterval };

class Evaluation;  // A table, and the passes over it that several metrics share.

struct Metric {
  std::string_view key;
  std::string_view help;
  Needs needs;
  Exported exported;  // By default, for a model.
  bool from_cells;    // It reads no buckets, so it is cheap to compute many times.
  Estimate (*compute)(Evaluation&);
};

std::span<const Metric> Catalogue();
const Metric* FindMetric(std::string_view key);

Estimate Compute(const Metric& metric, const Table& table);
// In the catalogue's order.
std::vector<Estimate> ComputeAll(const Table& table);

}  // namespace hindsight
