// The manual page and shell completion, written from the same descriptions as --help.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "daemon/cli/command.h"

namespace hindsight {
namespace {

using CommandVisitor = std::function<void(const std::string& words, const Command&)>;

void VisitCommands(const std::string& prefix, const std::vector<Command>& commands,
                   const CommandVisitor& visit) {
  for (const Command& command : commands) {
    visit(prefix + command.name, command);
    VisitCommands(prefix + command.name + " ", command.subcommands, visit);
  }
}

// The leading \& keeps a line that starts with a dot from being a request.
std::string Roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}});
}

void PrintManualPage() {
  fmt::print(R"(.TH HINDSIGHT 1
.SH NAME
hindsight \- tell how a deployed classifier is doing while its labels are still due
.SH SYNOPSIS
.B hindsight
.I COMMAND
.RI [ FLAG ...]
.SH COMMANDS
)");
  VisitCommands("", AllCommands(), [](const std::string& words, const Command& command) {
    fmt::print(".SS {}\n{}\n", words, Roff(command.help));
    for (const Flag& flag : command.flags) {
      const std::string choices = fmt::format("{}", fmt::join(flag.choices, "|"));
      const bool is_switch = std::holds_alternative<bool*>(flag.target);
      fmt::print(".TP\n.B {} {}\n{}{}\n", Roff(flag.name),
                 is_switch         ? ""
                 : choices.empty() ? "VALUE"
                                   : choices,
                 Roff(flag.help), flag.required ? " (required)" : "");
    }
  });
  fmt::print(R"(.SH EXIT STATUS
0 when done, 1 after a failure at run time, 2 for wrong usage or config.
.SH FILES
/etc/hindsight/config.yaml, /var/lib/hindsight, /usr/share/hindsight
.SH SEE ALSO
The manual in /usr/share/doc/hindsight/docs.
)");
}

std::string CompletionWords(const Command& command) {
  std::string words = "--help";
  for (const Command& subcommand : command.subcommands) words += " " + subcommand.name;
  for (const Flag& flag : command.flags) {
    if (flag.name.starts_with("--")) words += " " + absl::StrReplaceAll(flag.name, {{",", " "}});
  }
  return words;
}

void PrintBashCompletion() {
  // Bash takes the first pattern that matches, so the most particular go first.
  std::string cases = fmt::format("    *) words='--version {}' ;;\n",
                                  CompletionWords({.subcommands = AllCommands()}));
  VisitCommands("", AllCommands(), [&](const std::string& words, const Command& command) {
    cases.insert(0, fmt::format("    '{} '*) words='{}' ;;\n", words, CompletionWords(command)));
    for (const Flag& flag : command.flags) {
      if (std::holds_alternative<bool*>(flag.target) || !flag.name.starts_with("--")) continue;
      cases.insert(0, fmt::format("    '{} '*'{} ') words='{}' ;;\n", words, flag.name,
                                  fmt::join(flag.choices, " ")));
    }
  });
  fmt::print(R"(_hindsight() {{
  local words
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  # With nothing typed and flags alone to offer, a file name is the likelier wish.
  [[ -z $2 && $words == '--help --'* ]] || mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _hindsight hindsight
)",
             cases);
}

}  // namespace

Command ManualCommand() {
  const auto form = std::make_shared<std::string>();
  return {"manual",
          "Print the manual page, or completion for bash",
          {{"form", "What to print", form.get(), true, {"man", "bash"}}},
          [form] {
            *form == "man" ? PrintManualPage() : PrintBashCompletion();
            return absl::OkStatus();
          }};
}

}  // namespace hindsight
