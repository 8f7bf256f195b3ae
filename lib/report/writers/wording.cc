#include "lib/report/writers/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace hindsight {
namespace {

size_t CodePoints(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

bool IsUntimed(const MonitorSnapshot& monitor) {
  return monitor.settings().predictions.time.empty() &&
         monitor.ledger().predictions.latest == Time();
}

bool IsUntimed(const Snapshot& snapshot) {
  return !snapshot.monitors.empty() &&
         std::ranges::all_of(snapshot.monitors, [](const auto& one) { return IsUntimed(*one); });
}

std::optional<double> AgeInSeconds(Time time, Time as_of) {
  if (time == kNever) return std::nullopt;
  return std::max(0.0, ToSeconds(as_of - time));
}

std::string Grouped(double count) {
  return fmt::format("{}", fmt::group_digits(static_cast<uint64_t>(std::llround(count))));
}

std::string Figure(double value) {
  const double size = std::abs(value);
  if (size >= 1000) return fmt::format("{:.0f}", value);
  return size >= 0.1 || size < 1e-12 ? fmt::format("{:.3f}", value) : fmt::format("{:#.3g}", value);
}

std::string Figure(const Estimate& estimate) {
  if (!estimate.lower && !estimate.upper) return estimate.value ? Figure(*estimate.value) : "-";
  const auto part = [](std::optional<double> value) { return value ? Figure(*value) : "?"; };
  return fmt::format("{} ({} to {})", part(estimate.value), part(estimate.lower),
                     part(estimate.upper));
}

std::optional<double> ThresholdInForce(const MonitorSettings& settings) {
  return settings.predictions.decision.empty() ? settings.threshold : std::nullopt;
}

std::string FlagRule(const MonitorSettings& settings) {
  if (!settings.classes.empty()) return "the class with the highest score";
  const std::optional<double> threshold = ThresholdInForce(settings);
  if (!threshold) return fmt::format("the field {}", settings.predictions.decision);
  std::vector<std::string> actions;
  actions.reserve(settings.actions.size());
  for (const Action& action : settings.actions) {
    actions.push_back(fmt::format("; {} from {}", action.name, action.cutoff));
  }
  return fmt::format("score {} {}{}", settings.score.higher_is_positive ? ">=" : "<=", *threshold,
                     fmt::join(actions, ""));
}

std::string Printable(std::string_view text) {
  // The library quotes the text, and escapes quotes and backslashes too, which here need none.
  const std::string quoted = fmt::format("{:?}", text);
  std::string printable;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    printable += quoted[i];
  }
  return printable;
}

std::string Columns(const std::vector<std::vector<std::string>>& lines) {
  std::vector<size_t> widths;
  for (const auto& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], CodePoints(Printable(cells[i])));
    }
  }
  std::string text;
  for (const auto& cells : lines) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      line += fmt::format("  {:<{}}", Printable(cells[i]), widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace hindsight
