// A table's variances treat its weighted rows as independent. A design effect is the factor by
// which that misstates one metric's variance, for two reasons.
//
// Rows of one entity go together, as frauds do on a stolen card, which adds variance. Entities are
// hashed into groups, and the spread among those measures it: a delete-a-group jackknife, in its
// linear form. And a reweighted side has a known number of rows, which takes variance away.
#pragma once

#include "lib/maturity/weigh.h"

namespace hindsight {

// Widens the table's variances of positives by what entities do to recall, and those of negatives
// by what they do to specificity. AUC and the other ranking metrics borrow these.
void AllowForClusters(Weighed& weighed);

// False when every design effect is 1.
bool HasDesign(const Weighed& weighed);

// Relative to `weighed.independent`. A metric that does not vary with the cells alone takes what
// entities do to the number of positives.
double DesignEffect(const Metric& metric, const Weighed& weighed);

}  // namespace hindsight
