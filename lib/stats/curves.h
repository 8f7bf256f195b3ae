// What each cut-off would do, and how to choose one.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "lib/stats/rates.h"

namespace hindsight {

// The result of flagging the rows whose oriented score is at least `threshold`.
struct CutOff {
  double threshold = std::numeric_limits<double>::infinity();
  Cells cells;
  Cells variances;
  double flagged_rows = 0;  // Unweighted, with an outcome or not.
  double flagged_unlabelled = 0;

  Confusion confusion() const { return Confusion::Of(cells, variances); }
};

// One for each bucket, from flagging nothing to flagging everything: the points of the ROC,
// precision-recall and gain curves.
std::vector<CutOff> CutOffs(const Table& table);

// A bucket that holds scores on both sides of `threshold` goes with its middle.
CutOff CutOffAt(const Table& table, double threshold);

// The `rows` highest scores, taking a fair share of the bucket in which they end.
CutOff TopRows(std::span<const CutOff> curve, double rows);

// At most `most` points, evenly spread along the ROC and precision-recall curves, ends included.
std::vector<CutOff> Thinned(std::span<const CutOff> curve, size_t most);

// The area under the ROC curve up to a false-positive rate, rescaled so that chance is 0.5 and
// perfection 1 (McClish 1989), as scikit-learn's `max_fpr` does.
Estimate PartialAuc(const Table& table, double max_fpr);

struct Goal {
  enum class Kind { kYouden, kCorner, kCost, kRecall, kSpecificity, kPrecision, kCapacity };

  Kind kind = Kind::kYouden;
  double target = 0;  // The least rate, or for kCapacity the most rows.
  Cells costs;        // kCost: of one row in each cell.
};

// Of cut-offs that do equally well, the one that flags least. None if no cut-off meets the goal.
std::optional<CutOff> ChooseCutOff(std::span<const CutOff> curve, const Goal& goal);

}  // namespace hindsight
