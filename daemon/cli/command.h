// A command describes its flags as data. Only main.cc sees CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/status.h"

namespace hindsight {

struct Flag {
  std::string name;  // "--config", "--name,--alias", or "file" for a positional one.
  std::string help;
  // Points into state that the command's `run` keeps alive. A bool is a switch; a vector repeats.
  std::variant<bool*, int64_t*, double*, std::string*, std::optional<int64_t>*,
               std::optional<double>*, std::vector<double>*, std::vector<std::string>*>
      target;
  bool required = false;
  std::vector<std::string> choices;
  bool one_at_a_time = false;  // A vector takes one value each time, leaving a positional one be.
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Flag> flags;
  std::function<absl::Status()> run;
  std::vector<Command> subcommands;
};

std::vector<Command> AllCommands();

}  // namespace hindsight
