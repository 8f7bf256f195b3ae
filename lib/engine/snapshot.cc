#include "lib/engine/snapshot.h"

#include <algorithm>

#include "lib/base/text.h"
#include "lib/window/pane_layout.h"

namespace hindsight {

absl::StatusOr<Tally> MonitorSnapshot::Read(const Selection& selection, Span span) const {
  Tally sum;
  RETURN_IF_ERROR(Visit(selection, span, [&](Span, const Tally& tally) { sum.Merge(tally); }));
  sum.Settle();
  return sum;
}

Time MonitorSnapshot::FirstSeen(std::string_view model) const {
  Time first = kForever;
  for (const ModelSeen& seen : models()) {
    if (model == kActingName || model == seen.name) first = std::min(first, seen.first);
  }
  return first;
}

Time MonitorSnapshot::DueBefore() const { return Floor(as_of() - settings().labels.horizon, kDay); }

Span MonitorSnapshot::Fresh(const Window& window) const {
  return {window.length ? PaneLayout::WindowStart(as_of(), *window.length) : kNever, as_of()};
}

std::optional<Span> MonitorSnapshot::Mature(const Window& window) const {
  const Time to = DueBefore();
  if (!window.length) return Span{kNever, to};
  if (*window.length < kDay) return std::nullopt;
  return Span{to - *window.length, to};
}

}  // namespace hindsight
