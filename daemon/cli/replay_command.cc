#include <fmt/core.h>

#include <cstdio>
#include <memory>

#include "daemon/cli/draft_flags.h"
#include "daemon/cli/file_flags.h"
#include "daemon/setup/scored_table.h"
#include "lib/report/render.h"
#include "lib/report/sections/entity_section.h"

namespace hindsight {
namespace {

struct ReplayOptions {
  FileFlags files;
  std::vector<std::string> tables;
  DraftHints hints;
  std::string format = "text";
};

absl::StatusOr<ReplayPlan> PlanReplay(ReplayOptions options) {
  FileFlags& files = options.files;
  AddTables(options.tables, files.predictions, files.labels);
  if (!files.config.empty()) {
    if (options.hints == DraftHints()) return files.Plan();
    return absl::InvalidArgumentError(
        "flags such as --score and --threshold stand in for a config; with --config, set their "
        "keys in it");
  }
  if (files.predictions.empty() || files.predictions != files.labels) {
    return absl::InvalidArgumentError(
        "give one table of scores and labels, or else --config, which `hindsight init` can draft");
  }
  options.hints.reading = files.dialect.Given();
  ASSIGN_OR_RETURN(const std::optional<Time> as_of, files.AsOf());
  ASSIGN_OR_RETURN(TablePlan table, PlanScoredTable(files.predictions, options.hints, as_of));
  std::fputs(table.assumptions.c_str(), stderr);
  return std::move(table.plan);
}

// The text report says so at its top; the others are read by programs, which may not look.
void WarnOfRejects(const Snapshot& snapshot) {
  for (const auto& monitor : snapshot.monitors) {
    const Ledger& ledger = monitor->ledger();
    for (const auto& [noun, counts] :
         {std::pair{"predictions", &ledger.predictions}, {"labels", &ledger.labels}}) {
      if (counts->examples.empty()) continue;
      const RejectExample& first = counts->examples.front();
      const std::string place =
          first.origin.empty() ? "" : fmt::format("{}:{}: ", first.origin, first.position);
      fmt::print(stderr, "hindsight: warning: {} of {} {} rejected. First: {}{}: {}\n",
                 counts->rejected_total(), counts->read, noun, place, Name(first.reason),
                 first.detail);
    }
  }
}

absl::Status RunReplay(const ReplayOptions& options) {
  ASSIGN_OR_RETURN(const ReplayPlan plan, PlanReplay(options));
  ASSIGN_OR_RETURN(Replayed replayed, Replay(plan));
  if (options.format != "text") WarnOfRejects(replayed.snapshot);
  ExtraSections extra;
  for (auto& [place, review] : replayed.entities) {
    ASSIGN_OR_RETURN(extra[place],
                     MakeEntitySection(std::move(review), *replayed.snapshot.monitors[place],
                                       *replayed.engine, *replayed.store));
  }
  const auto print = [](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
  };
  return WriteReport(replayed.snapshot, options.format, print, extra);
}

}  // namespace

Command ReplayCommand() {
  const auto options = std::make_shared<ReplayOptions>();
  const std::vector<Flag> own = {
      {"table", "Files whose rows hold both a score and a label; they need no config",
       &options->tables},
      {"--format",
       "Of the report",
       &options->format,
       false,
       {kReportFormats.begin(), kReportFormats.end()}}};
  return {"replay", "Run the engine over files and print one report",
          JoinFlags({options->files.Declare(own), DeclareDraftFlags(options->hints)}),
          [options] { return RunReplay(*options); }};
}

}  // namespace hindsight
