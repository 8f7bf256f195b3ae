// The bases: ways to weigh strata into the one table that statistics see.
#pragma once

#include <string>
#include <vector>

#include "lib/maturity/label_rules.h"
#include "lib/maturity/strata.h"
#include "lib/stats/catalogue.h"

namespace hindsight {

inline constexpr const char* kActingUnknown =
    "some ids have several predictions and none is known to act: set champion or map acting";

// How one side's rows came by their outcomes.
struct SideSummary {
  enum class Method { kCounted, kReweighted, kAudit, kAssumed, kUnknown };

  uint16_t side = kUnflaggedSide;
  SideCount count;
  bool thin = false;
  Method method = Method::kCounted;
  double effective_rows = 0;  // Kish's: what its weighted rows are worth in plain ones.
  Cells cells;                // Its part of the table's.
  Cells variances;
  Cells unknown;  // Its rows left without an outcome: flagged ones in `fp`, the others in `tn`.
};

// Rows that no rule gives an outcome, and that a metric's bounds must allow for.
struct Unknowns {
  Cells amounts;                // Of flagged rows in `fp`, of the others in `tn`.
  Cells cells;                  // Likewise.
  std::vector<double> buckets;  // Along the table's. Empty when there are no such rows.
  std::array<Column::Bin, kCalibrationBins> bins;
  // Set when flagged, or unflagged, rows lie on a thin side: metrics that need them are null.
  std::string flagged_reason;
  std::string unflagged_reason;
};

struct RowCounts {
  double rows = 0;  // In the population.
  double unlabelled = 0;
  double excluded = 0;
};

RowCounts CountPlainRows(const Strata& strata, const LabelRules& rules);

struct Weighed {
  Table table;

  std::string undefined;  // If set, why no metric that needs outcomes has a value.
  Unknowns unknowns;
  std::vector<Table> extremes;     // At the ends of `assume` and `reported_share`.
  std::vector<Cells> groups;       // By hashed entity.
  Cells independent;               // The variances of the cells, were no two rows of one entity.
  std::vector<SideSummary> sides;  // Those with rows.
  bool reported_only = false;      // The misses are only those that someone reported.
  std::vector<std::string> notes;  // The assumptions made, as sentences.
};

// Outcomes so far, as they are.
Weighed WeighObserved(const Strata& strata, const LabelRules& rules);

// Takes every label to have come, and corrects for who gets one. For what `mature` will say of a
// fresh window, first hand out the labels still to come with Strata::Resolve.
Weighed WeighMature(Strata strata, const LabelRules& rules);

}  // namespace hindsight
