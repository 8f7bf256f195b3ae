// Signs that reports of missed positives are being lost, which would otherwise read as a better
// model.
#pragma once

#include <optional>

#include "lib/maturity/rhythm.h"

namespace hindsight {

// The place among the checkpoints after which rows that were already waiting got far fewer labels
// than their earlier ones promised. A better model cannot do that: it changes only later rows.
std::optional<size_t> FindShortfall(const History& history, const LabelKind& kind,
                                    const Arrivals& feed, const Rhythm& rhythm, Duration horizon);

// The day of the first missed positive, if reports begin then in full flow, for rows of every age,
// long after the first predictions: an export that leaves out the earlier ones.
std::optional<Time> FindLateStart(const History& history);

}  // namespace hindsight
