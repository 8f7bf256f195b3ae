// Divides a view's rows, so that what is chosen on some is judged on the others.
#pragma once

#include <optional>
#include <string>

#include "lib/analysis/periods.h"
#include "lib/report/routes/route.h"

namespace hindsight {

inline constexpr Parameter kSplitParameter = {
    "split", "When the later period starts, or `none`. By default it has half of the rows."};

// The rows on which to choose something, and those on which to judge it.
struct Trial {
  ViewKey key;
  Span span;
  std::optional<Periods> periods;  // None: it is chosen and judged on all of `span`.
  std::vector<std::string> warnings;
};

// Unless the request names a basis, takes `mature` where some rows have no label and it has half as
// many rows as `observed`.
absl::StatusOr<Trial> PlanTrial(const Request& request, Reading& reading, const ViewKey& key);

}  // namespace hindsight
