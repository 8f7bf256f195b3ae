#pragma once

#include "lib/stats/intervals.h"
#include "lib/stats/table.h"

namespace hindsight {

// Shares out the variance of one class's two cells among buckets taken by rising score: the lowest
// rows are the unflagged ones. Within a cell, heavier rows get more.
class VarianceWalk {
 public:
  // `kind` is Bucket::positives or Bucket::negatives.
  VarianceWalk(const Table& table, double Bucket::*kind);

  double Next(const Bucket& bucket) {
    const double rows = bucket.*kind_;
    const double below = rows < unflagged_.total ? rows : unflagged_.total;
    unflagged_.total -= below;
    return (below * unflagged_.weight + (rows - below) * flagged_.weight) * bucket.row_weight;
  }

 private:
  double Bucket::*kind_;
  Count unflagged_;
  Count flagged_;
};

}  // namespace hindsight
