// Rows of one entity go together, as frauds do on a stolen card, so they say less than as many
// independent rows. Entities are hashed into groups, and the spread among the groups gives each
// metric's design effect: a delete-a-group jackknife, in its linear form.
#pragma once

#include <span>

#include "lib/stats/catalogue.h"

namespace hindsight {

// Widens the variances of positives by recall's design effect, and of negatives by specificity's.
// AUC and the other ranking metrics borrow these.
void AllowForClusters(std::span<const Cells> groups, Table& table);

// At least 1. `independent` are the cells' variances with no clustering. A metric that does not
// vary with the cells alone takes the effect of the number of positives.
double DesignEffect(const Metric& metric, const Cells& cells, const Cells& independent,
                    std::span<const Cells> groups);

}  // namespace hindsight
