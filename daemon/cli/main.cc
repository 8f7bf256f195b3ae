#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "daemon/cli/command.h"

namespace hindsight {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

void AddFlag(CLI::App& app, const Flag& flag) {
  const auto add = [&]<typename T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      return app.add_flag(flag.name, *target, flag.help);
    } else if constexpr (requires { target->has_value(); }) {
      return app.add_option(flag.name, *target, flag.help);
    } else if constexpr (requires { target->empty(); }) {
      CLI::Option* option = app.add_option(flag.name, *target, flag.help);
      return target->empty() ? option : option->capture_default_str();
    } else {
      return app.add_option(flag.name, *target, flag.help)->capture_default_str();
    }
  };
  CLI::Option* option = std::visit(add, flag.target)->required(flag.required);
  if (flag.one_at_a_time) option->allow_extra_args(false);
  if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices));
}

void AddCommands(CLI::App& parent, const std::vector<Command>& commands, const Command*& chosen) {
  if (!commands.empty()) parent.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& app = *parent.add_subcommand(command.name, command.help);
    for (const Flag& flag : command.flags) AddFlag(app, flag);
    if (command.run) app.callback([&] { chosen = &command; });
    AddCommands(app, command.subcommands, chosen);
  }
}

int Main(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("hindsight"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%SZ %^%l%$ %v", spdlog::pattern_time_type::utc);

  CLI::App app("Tells how a deployed classifier is doing while its labels are still due.",
               "hindsight");
  app.set_version_flag("--version", "hindsight " HINDSIGHT_VERSION);
  const std::vector<Command> commands = AllCommands();
  const Command* chosen = nullptr;
  AddCommands(app, commands, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }

  absl::Status status = chosen->run();
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    status.Update(absl::UnavailableError("cannot write to standard output"));
  }
  if (status.ok()) return 0;
  std::cerr << "hindsight: " << status.message() << '\n';
  return absl::IsInvalidArgument(status) ? kWrongUsage : kFailed;
}

}  // namespace
}  // namespace hindsight

int main(int argc, char** argv) {
  try {
    return hindsight::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "hindsight: " << error.what() << '\n';
    return hindsight::kFailed;
  }
}
