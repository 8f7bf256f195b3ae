// The time that a selection's rows cover, and its division into an earlier and a later part.
#pragma once

#include <optional>

#include "lib/engine/snapshot.h"

namespace hindsight {

// The days of `span` in which `model` was being scored, and at least a minute's worth.
double DaysCovered(const MonitorSnapshot& monitor, const std::string& model, Span span);

struct Periods {
  Span earlier;
  Span later;
};

// Divides `span` at the edge of a pane: the first from `at`, or by default the one that best halves
// the rows, at midnight if it can. None if that leaves a part with no rows.
absl::StatusOr<std::optional<Periods>> Divide(const MonitorSnapshot& monitor,
                                              const Selection& selection, Span span,
                                              std::optional<Time> at);

}  // namespace hindsight
