#include "lib/window/pane_layout.h"

#include <algorithm>

namespace hindsight {
namespace {

// Long enough for a backtest to see every season twice.
constexpr Duration kHistory = 731 * kDay;

// How far back a mature window or a trailing reference can start.
Duration DetailReach(const MonitorSettings& settings) {
  Duration longest{};
  for (const Window& window : settings.windows)
    longest = std::max(longest, window.length.value_or(longest));
  const bool trailing = settings.reference.kind == Reference::Kind::kTrailing;
  return longest +
         std::max(settings.labels.horizon, trailing ? settings.reference.length : Duration{}) +
         kDay;
}

}  // namespace

Duration PaneLayout::WidthFor(Duration window) {
  if (window >= 7 * kDay) return kDay;
  Duration widest = kFineWidths.front();
  for (const Duration width : kFineWidths) {
    if (7 * width <= window) widest = width;
  }
  return widest;
}

bool PaneLayout::Advance(const MonitorSettings& settings, Time clock, Time newest_row) {
  const PaneLayout before = *this;
  for (size_t tier = 0; tier < kFineWidths.size(); ++tier) {
    const Duration width = kFineWidths[tier];
    // Minutes are always kept ahead of the clock, so that a row timed ahead waits for its turn.
    Time wanted = width == kMinute ? Floor(clock, kMinute) : kForever;
    for (const Window& window : settings.windows) {
      if (window.length && WidthFor(*window.length) == width)
        wanted = std::min(wanted, WindowStart(clock, *window.length));
    }
    const bool starting = edges_[tier] == kForever;
    edges_[tier] = std::max(wanted, starting ? Floor(newest_row, width) + width : edges_[tier]);
  }
  earliest_edge_ = std::ranges::min(edges_);
  details_from_ = std::max(details_from_, Floor(clock - DetailReach(settings), kDay));
  history_from_ = std::max(history_from_, std::min(details_from_, Floor(clock - kHistory, kDay)));
  return *this != before;
}

Time PaneLayout::EndOf(Time start) const {
  Time finer_from = kForever;
  for (size_t tier = 0; tier < kFineWidths.size(); ++tier) {
    if (start >= edges_[tier]) return std::min(start + kFineWidths[tier], finer_from);
    finer_from = std::min(finer_from, edges_[tier]);
  }
  return std::min(start + kDay, finer_from);
}

Time PaneLayout::CompleteFrom(Duration window) const {
  const Duration width = WidthFor(window);
  if (width == kDay) return details_from_;
  Time from = kForever;
  for (size_t tier = 0; tier < kFineWidths.size() && kFineWidths[tier] <= width; ++tier)
    from = std::min(from, edges_[tier]);
  return from;
}

}  // namespace hindsight
