#include "daemon/cli/file_flags.h"

#include <algorithm>

#include "daemon/files/load_settings.h"
#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"

namespace hindsight {
namespace {

// With no --monitor, files can stand in only for topics that every monitor reads.
absl::Status KeepChosenMonitors(Settings& settings, const std::string& name) {
  const auto shares_topic = [&](const MonitorSettings& monitor) {
    return monitor.predictions.topic == settings.monitors.front().predictions.topic;
  };
  if (name.empty() && std::ranges::all_of(settings.monitors, shares_topic)) return absl::OkStatus();
  return KeepOneMonitor(settings, name);
}

}  // namespace

absl::StatusOr<std::optional<Time>> FileFlags::AsOf() const {
  const std::optional<Time> time = ReadTime(as_of).value;
  if (time || as_of.empty()) return time;
  return absl::InvalidArgumentError("--as-of takes a time such as 2026-06-30T00:00:00Z");
}

absl::StatusOr<ReplayPlan> FileFlags::Plan() const {
  if (config.empty() || (predictions.empty() && (!labels_suffice || labels.empty()))) {
    return absl::InvalidArgumentError("give --config and --predictions");
  }
  ReplayPlan plan{.predictions = predictions, .labels = labels};
  ASSIGN_OR_RETURN(plan.as_of, AsOf());
  ASSIGN_OR_RETURN(plan.settings, LoadSettings(config));
  RETURN_IF_ERROR(KeepChosenMonitors(plan.settings, monitor));
  for (MonitorSettings& one : plan.settings.monitors)
    RETURN_IF_ERROR(OverrideReading(dialect.Given(), one));
  return plan;
}

std::vector<Flag> DialectFlags::Declare() {
  return {
      {"--encoding", "Of the files, where it is not UTF-8", &encoding},
      {"--delimiter", "Between CSV cells, where the header does not show it", &delimiter},
      {"--decimal-mark", "Settles numbers such as 1,234: . or ,", &decimal_mark},
      {"--date-order", "Settles dates such as 03/04/2026: day_first or month_first", &date_order},
      {"--time-unit", "Of times that are numbers: s, ms, us, ns or excel", &time_unit}};
}

ReadingOverrides DialectFlags::Given() const {
  ReadingOverrides given = {{"encoding", encoding},
                            {"delimiter", delimiter},
                            {"decimal_mark", decimal_mark},
                            {"date_order", date_order},
                            {"time_unit", time_unit}};
  std::erase_if(given, [](const auto& entry) { return entry.second.empty(); });
  return given;
}

std::vector<Flag> FileFlags::Declare(const std::vector<Flag>& own) {
  const std::vector<Flag> inputs = {
      {"--config", "The config file", &config},
      {"--predictions", "JSON Lines, a JSON array or CSV, plain or gzip; - is standard input",
       &predictions},
      {"--labels", "FILE, or SOURCE=FILE where the monitor has several sources", &labels},
      {"--monitor", "Which of the config's monitors reads the files", &monitor},
      {"--as-of", "Only events before this time exist (default: just after the latest)", &as_of}};
  return JoinFlags({inputs, own, dialect.Declare()});
}

absl::Status KeepOneMonitor(Settings& settings, const std::string& name) {
  ASSIGN_OR_RETURN(const size_t place, ChooseMonitor(settings, name));
  settings.monitors = {settings.monitors[place]};
  return absl::OkStatus();
}

std::vector<Flag> JoinFlags(std::initializer_list<std::vector<Flag>> groups) {
  std::vector<Flag> flags;
  for (const std::vector<Flag>& group : groups)
    flags.insert(flags.end(), group.begin(), group.end());
  return flags;
}

void AddTables(const std::vector<std::string>& tables, std::vector<std::string>& predictions,
               std::vector<std::string>& labels) {
  predictions.insert(predictions.end(), tables.begin(), tables.end());
  labels.insert(labels.end(), tables.begin(), tables.end());
}

}  // namespace hindsight
