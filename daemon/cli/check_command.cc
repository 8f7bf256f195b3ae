#include <iostream>
#include <memory>

#include "daemon/cli/file_flags.h"
#include "daemon/files/load_settings.h"
#include "daemon/setup/check.h"

namespace hindsight {
namespace {

struct CheckOptions {
  FileFlags files;
  std::vector<std::string> tables;
  bool offline = false;
};

absl::Status RunCheck(CheckOptions options) {
  FileFlags& files = options.files;
  AddTables(options.tables, files.predictions, files.labels);
  ASSIGN_OR_RETURN(Settings settings, LoadSettings(files.config));
  std::cout << files.config << " is valid.\n";
  if (options.offline) return absl::OkStatus();

  std::unique_ptr<EventSupply> supply;
  if (files.predictions.empty() && files.labels.empty()) {
    if (!files.monitor.empty()) RETURN_IF_ERROR(KeepOneMonitor(settings, files.monitor));
    ASSIGN_OR_RETURN(supply, SupplyFromTopics(settings));
  } else {
    ASSIGN_OR_RETURN(ReplayPlan plan, files.Plan());
    settings = std::move(plan.settings);
    ASSIGN_OR_RETURN(supply, SupplyFromFiles(files.predictions, files.labels));
  }
  absl::Status status;
  for (const MonitorSettings& monitor : settings.monitors) {
    if (!absl::IsUnavailable(status)) status.Update(CheckMonitor(monitor, *supply, std::cout));
  }
  return status;
}

}  // namespace

Command CheckCommand() {
  const auto options = std::make_shared<CheckOptions>();
  FileFlags& files = options->files;
  const std::vector<Flag> own = {
      {"--config", "The config file", &files.config, true},
      {"table", "Files whose rows hold both a score and a label", &options->tables},
      {"--predictions", "Files to read in place of the config's topics", &files.predictions},
      {"--labels", "FILE, or SOURCE=FILE where the monitor has several sources", &files.labels},
      {"--monitor", "Check only this one", &files.monitor},
      {"--offline", "Validate the config, and read no events", &options->offline}};
  return {"check", "Validate a config, and show how it reads real events",
          JoinFlags({own, files.dialect.Declare()}), [options] { return RunCheck(*options); }};
}

}  // namespace hindsight
