// The two bases that rest on labels already in hand.
#pragma once

#include "lib/report/views/view.h"

namespace hindsight {

absl::Status ObservedBasis(Reading& reading, Draft& draft);
absl::Status MatureBasis(Reading& reading, Draft& draft);

}  // namespace hindsight
