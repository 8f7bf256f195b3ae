// The flags of every command that runs the engine over files.
#pragma once

#include <string>
#include <vector>

#include "daemon/cli/command.h"
#include "daemon/files/replay.h"
#include "lib/config/overrides.h"

namespace hindsight {

// How files are read. Each flag that is given comes before the config's key of the same name.
struct DialectFlags {
  std::string encoding;
  std::string delimiter;
  std::string decimal_mark;
  std::string date_order;
  std::string time_unit;

  std::vector<Flag> Declare();
  ReadingOverrides Given() const;
};

struct FileFlags {
  std::string config;
  std::vector<std::string> predictions;
  std::vector<std::string> labels;
  std::string monitor;
  std::string as_of;
  DialectFlags dialect;
  bool labels_suffice = false;  // Their predictions may be in a state already.

  // These flags, then a command's own.
  std::vector<Flag> Declare(const std::vector<Flag>& own = {});
  absl::StatusOr<std::optional<Time>> AsOf() const;
  absl::StatusOr<ReplayPlan> Plan() const;
};

// Leaves only the monitor that `--monitor` names.
absl::Status KeepOneMonitor(Settings& settings, const std::string& name);

std::vector<Flag> JoinFlags(std::initializer_list<std::vector<Flag>> groups);

// A table's rows hold both a score and a label.
void AddTables(const std::vector<std::string>& tables, std::vector<std::string>& predictions,
               std::vector<std::string>& labels);

}  // namespace hindsight
