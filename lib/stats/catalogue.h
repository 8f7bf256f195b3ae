// Every metric, declared once. The report, the scrape and docs/metrics.md all follow this list.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "lib/stats/estimate.h"
#include "lib/stats/logistic_fit.h"
#include "lib/stats/table.h"

namespace hindsight {

// Which rows' outcomes a metric depends on.
enum class Needs { kNone, kFlagged, kUnflagged, kAll };

enum class Exported { kOnRequest, kValue, kWithInterval };

// The least and the most that a metric can be.
struct Limits {
  double least = 0;
  double most = 1;
};

class Evaluation;

struct Metric {
  std::string_view key;
  std::string_view help;
  Needs needs;
  Exported exported;  // By default, for a model.
  bool from_cells;    // It reads no buckets, so it is cheap to compute many times.
  Estimate (*compute)(Evaluation&);
  Limits limits;
};

// A table, which outlives it, and the passes over it that several metrics share.
class Evaluation {
 public:
  explicit Evaluation(const Table& table) : table_(table) {}

  Estimate Of(const Metric& metric) { return metric.compute(*this); }

  const Table& table() const { return table_; }
  Estimate Calibration(Estimate LogisticFit::*term);

 private:
  const Table& table_;
  std::optional<LogisticFit> fit_;
};

std::span<const Metric> Catalogue();
const Metric* FindMetric(std::string_view key);

Estimate Compute(const Metric& metric, const Table& table);

}  // namespace hindsight
