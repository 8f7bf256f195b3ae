// How well scores order the rows.
#pragma once

#include "lib/stats/estimate.h"
#include "lib/stats/table.h"

namespace hindsight {

// The midrank AUC with the interval of DeLong, DeLong and Clarke-Pearson (1988). Where that has no
// width to give (perfect separation, a class of one row), Wilson's on the smaller class, since the
// variance of an AUC is never more than that proportion's.
Estimate Auc(const Table& table);

// scikit-learn's step sum, with the logit interval of Boyd, Eng and Page (2013). Within a bucket of
// several scores the classes are taken to be evenly mixed.
Estimate AveragePrecision(const Table& table);

// The weight of each class in the buckets.
struct ClassTotals {
  double positives = 0;
  double negatives = 0;
};
ClassTotals TotalsOf(const Table& table);

}  // namespace hindsight
