#include "lib/stats/variance_walk.h"

#include <algorithm>

#include "lib/stats/rates.h"

namespace hindsight {

VarianceWalk::VarianceWalk(const Table& table, double Bucket::*kind) : kind_(kind) {
  const Confusion cells = Confusion::Of(table);
  unflagged_ = kind == &Bucket::positives ? cells.fn : cells.tn;
  flagged_ = kind == &Bucket::positives ? cells.tp : cells.fp;
  if (!table.uneven) return;
  double left = unflagged_.total;
  double of_unflagged = 0;
  double of_flagged = 0;
  for (const Bucket& bucket : table.buckets) {
    const double below = std::min(bucket.*kind, left);
    left -= below;
    of_unflagged += below * bucket.row_weight;
    of_flagged += (bucket.*kind - below) * bucket.row_weight;
  }
  if (of_unflagged > 0) unflagged_.weight *= unflagged_.total / of_unflagged;
  if (of_flagged > 0) flagged_.weight *= flagged_.total / of_flagged;
}

}  // namespace hindsight
