#include <algorithm>
#include <iostream>
#include <memory>

#include "daemon/cli/file_flags.h"
#include "lib/report/sections/track_record_section.h"

namespace hindsight {
namespace {

struct BacktestOptions {
  FileFlags files;
  std::string format = "text";
  std::string class_name;
};

absl::StatusOr<size_t> ClassToBacktest(const MonitorSettings& settings, const std::string& name) {
  if (settings.classes.empty() && name.empty()) return 0;
  const auto place = std::ranges::find(settings.classes, name);
  if (place != settings.classes.end()) return place - settings.classes.begin();
  return absl::InvalidArgumentError("--class must name one of a multiclass monitor's classes");
}

absl::Status RunBacktest(const BacktestOptions& options) {
  ASSIGN_OR_RETURN(const ReplayPlan plan, options.files.Plan());
  ASSIGN_OR_RETURN(const Replayed replayed, Replay(plan));
  ASSIGN_OR_RETURN(const auto reading, Reading::Of(replayed.snapshot.monitors.front()));
  ASSIGN_OR_RETURN(const size_t index, ClassToBacktest(reading->settings(), options.class_name));
  return WriteBacktest(*reading, index, options.format,
                       [](std::string_view text) { std::cout << text; });
}

}  // namespace

Command BacktestCommand() {
  const auto options = std::make_shared<BacktestOptions>();
  return {"backtest", "Show how past estimates of recall would have fared on your files",
          options->files.Declare(
              {{"--format", "Of the result", &options->format, false, {"text", "json"}},
               {"--class", "Of a multiclass monitor: the one to judge", &options->class_name}}),
          [options] { return RunBacktest(*options); }};
}

}  // namespace hindsight
