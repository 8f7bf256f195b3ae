#pragma once

#include "lib/report/views/view.h"

namespace hindsight {

// One draft for each class, joined.
absl::StatusOr<View> BuildMulticlassView(Reading& reading, const ViewKey& key, Span span,
                                         std::span<const Metric* const> metrics);

Families ClassFamilies();

}  // namespace hindsight
