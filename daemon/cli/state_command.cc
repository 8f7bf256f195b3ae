#include <fmt/core.h>

#include <memory>

#include "daemon/admin/describe_state.h"
#include "daemon/cli/command.h"
#include "daemon/files/load_settings.h"
#include "daemon/store/backup.h"

namespace hindsight {
namespace {

struct StateOptions {
  std::string config;
  std::string state_dir;
  std::string backup;
  bool verify = false;

  absl::StatusOr<std::string> Folder() const {
    if (config.empty() == state_dir.empty()) {
      return absl::InvalidArgumentError("give either --config or --state-dir");
    }
    if (config.empty()) return state_dir;
    ASSIGN_OR_RETURN(const Settings settings, LoadSettings(config));
    return settings.state_dir;
  }
};

absl::Status PrintState(const std::string& folder, bool verify) {
  ASSIGN_OR_RETURN(const std::string text, DescribeState(folder, verify));
  fmt::print("{}", text);
  return absl::OkStatus();
}

absl::Status CopyAndPrintState(const std::string& from, const std::string& to) {
  RETURN_IF_ERROR(CopyState(from, to));
  return PrintState(to, /*verify=*/false);
}

}  // namespace

Command StateCommand() {
  const auto options = std::make_shared<StateOptions>();
  const auto action = [&](std::string name, std::string help, Flag own, auto run) {
    return Command{
        std::move(name),
        std::move(help),
        {{"--config", "The config file, for its `state_dir`", &options->config},
         {"--state-dir", "The state's folder, in place of --config", &options->state_dir},
         std::move(own)},
        [options, run]() -> absl::Status {
          ASSIGN_OR_RETURN(const std::string folder, options->Folder());
          return run(folder, *options);
        }};
  };
  return {
      .name = "state",
      .help = "Inspect, back up or restore the daemon's state",
      .subcommands = {
          action("info", "Show what the latest checkpoint holds",
                 {"--verify", "Read every byte and check it", &options->verify},
                 [](auto& folder, auto& given) { return PrintState(folder, given.verify); }),
          action("backup", "Copy the latest checkpoint; the daemon may be running",
                 {"folder", "Where the backup goes", &options->backup, true},
                 [](auto& folder, auto& given) { return CopyAndPrintState(folder, given.backup); }),
          action("restore", "Copy a backup into a `state_dir` that holds no state",
                 {"folder", "The backup", &options->backup, true}, [](auto& folder, auto& given) {
                   return CopyAndPrintState(given.backup, folder);
                 })}};
}

}  // namespace hindsight
