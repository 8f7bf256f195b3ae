#pragma once

#include <array>
#include <cstddef>

#include "lib/config/settings.h"

namespace hindsight {

// Which pane holds a given prediction time. A pane is known by its start.
//
// Recent times have fine panes, as fine as the short windows need, and older ones whole days. Each
// width divides the next and no edge ever moves back, so panes only merge, and a late label finds
// the pane that holds its prediction.
class PaneLayout {
 public:
  // The widest pane with which a window of this length is at most a seventh too long.
  static Duration WidthFor(Duration window);
  static Time WindowStart(Time clock, Duration window) {
    return Floor(clock - window, WidthFor(window));
  }

  // Moves the edges on to `clock`, and says whether any moved. `newest_row` is the latest
  // prediction so far: a width that a new window brings into use starts after it.
  bool Advance(const MonitorSettings& settings, Time clock, Time newest_row);

  Time StartOf(Time time) const {
    for (size_t tier = 0; tier < kFineWidths.size() && time >= earliest_edge_; ++tier) {
      if (time >= edges_[tier]) return Floor(time, kFineWidths[tier]);
    }
    return Floor(time, kDay);
  }
  Time EndOf(Time start) const;

  Time fine_since() const { return earliest_edge_; }  // Earlier panes are days.

  // Days before these go into the one pane that starts at kNever.
  Time details_from() const { return details_from_; }  // Slices, pairs and features.
  Time history_from() const { return history_from_; }  // Unsliced scores.
  // From when panes are fine enough for this window.
  Time CompleteFrom(Duration window) const;

  static void Members(auto& self, auto& archive) {
    archive(self.edges_, self.earliest_edge_, self.details_from_, self.history_from_);
  }
  friend bool operator==(const PaneLayout&, const PaneLayout&) = default;

 private:
  static constexpr std::array kFineWidths = {kSecond / 10, kSecond,     5 * kSecond,  15 * kSecond,
                                             kMinute,      5 * kMinute, 15 * kMinute, kHour,
                                             3 * kHour,    6 * kHour,   12 * kHour};
  using Edges = std::array<Time, kFineWidths.size()>;

  static constexpr Edges Unused() {
    Edges edges;
    edges.fill(kForever);
    return edges;
  }

  Edges edges_ = Unused();  // From when each width is used.
  Time earliest_edge_ = kForever;
  Time details_from_ = kNever;
  Time history_from_ = kNever;
};

}  // namespace hindsight
