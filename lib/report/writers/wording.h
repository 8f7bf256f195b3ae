// Figures and settings as a person reads them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/config/settings.h"
#include "lib/engine/snapshot.h"
#include "lib/stats/estimate.h"
#include "lib/stats/table.h"

namespace hindsight {

inline constexpr auto kCellNames = std::to_array<std::pair<std::string_view, double Cells::*>>(
    {{"tp", &Cells::tp}, {"fp", &Cells::fp}, {"fn", &Cells::fn}, {"tn", &Cells::tn}});

// Whether the rows came from files with no time, so that every time is only a stand-in.
bool IsUntimed(const MonitorSnapshot& monitor);
bool IsUntimed(const Snapshot& snapshot);

// None for kNever, and 0 for a time ahead of the clock.
std::optional<double> AgeInSeconds(Time time, Time as_of);

// Rounded to a whole number, as 12,345.
std::string Grouped(double count);
// At least three significant digits.
std::string Figure(double value);
// As "0.840 (0.712 to 0.919)"; for bounds alone "? (0.667 to 0.853)"; else "-".
std::string Figure(const Estimate& estimate);

// As "score >= 0.5".
std::string FlagRule(const MonitorSettings& settings);
// The threshold, unless events say for themselves whether they are flagged.
std::optional<double> ThresholdInForce(const MonitorSettings& settings);

// With control characters and bytes that are not UTF-8 spelled out, so that a user's text cannot
// steer a terminal.
std::string Printable(std::string_view text);

// Lines of cells in columns, each line indented and ended. Cells are made Printable.
std::string Columns(const std::vector<std::vector<std::string>>& lines);

}  // namespace hindsight
