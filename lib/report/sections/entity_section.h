// The review queue by entity, which a replay adds to its report.
#pragma once

#include <memory>

#include "lib/analysis/entity_review.h"

namespace hindsight {

class Section;

absl::StatusOr<std::shared_ptr<const Section>> MakeEntitySection(EntityReview review,
                                                                 const MonitorSnapshot& monitor,
                                                                 Engine& engine, Store& store);

}  // namespace hindsight
