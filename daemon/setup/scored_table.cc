#include "daemon/setup/scored_table.h"

#include <fmt/format.h>

#include "daemon/setup/render_draft.h"
#include "daemon/setup/yaml_text.h"
#include "lib/config/parse.h"

namespace hindsight {
namespace {

// Keeps only what the question "how good are these scores?" needs, since each further field is a
// further way for a row to be rejected.
void KeepEssentials(const DraftHints& hints, bool needs_times, MonitorDraft& draft) {
  MonitorSettings& monitor = draft.monitor;
  monitor.windows = {{"all", std::nullopt}};
  monitor.predictions.amount.clear();
  if (hints.slices.empty()) monitor.slices.clear();
  if (!needs_times) monitor.labels.sources.front().time.clear();
  if (!needs_times && !draft.times_are_clean) monitor.predictions.time.clear();
  monitor.labels.horizon = monitor.labels.sources.front().time.empty() ? kDay : 3650 * kDay;
}

std::string StateAssumptions(const MonitorDraft& draft) {
  const MonitorSettings& monitor = draft.monitor;
  const PredictionStream& stream = monitor.predictions;
  const LabelSource& source = monitor.labels.sources.front();
  std::string text = "With no config, hindsight assumed:\n";
  const auto say = [&](std::string_view flag, const std::string& what) {
    text += fmt::format("  {:<12}{}\n", flag, what);
  };
  if (monitor.classes.empty()) {
    say("score", fmt::format("{}: {}, where {} means positive", ScoreFieldsText(stream),
                             monitor.score.probability ? "a probability" : "a raw score",
                             monitor.score.higher_is_positive ? "higher" : "lower"));
    if (!monitor.champion.empty())
      say("models", "one for each score, with " + YamlText(monitor.champion) + " as the champion");
    say("threshold", fmt::format("{} ({})", *monitor.threshold,
                                 monitor.threshold_note.empty() ? "as given"
                                 : monitor.score.probability    ? "a guess"
                                                                : "the median score"));
    say("label",
        fmt::format("{}: positive {}, negative {}, empty for no outcome", YamlText(source.label),
                    YamlList(source.positive), YamlList(source.negative)));
  } else {
    say("score", ScoreFieldsText(stream));
    say("label", fmt::format("{}: one of the classes {}", YamlText(source.label),
                             YamlList(monitor.classes)));
  }
  if (stream.model != "model") say("model", YamlText(stream.model));
  say("id", stream.id.empty() ? "none: each row stands alone"
                              : YamlText(stream.id.front()) + ": a repeated id counts once");
  say("time", stream.time.empty() ? "none" : YamlText(stream.time));
  return text +
         "Flags such as --score, --label and --threshold change these; `hindsight init` drafts a "
         "config.\n\n";
}

}  // namespace

absl::StatusOr<TablePlan> PlanScoredTable(const std::vector<std::string>& files,
                                          const DraftHints& hints, std::optional<Time> as_of) {
  ReplayPlan plan{.predictions = files, .labels = files, .as_of = as_of};
  ASSIGN_OR_RETURN(const auto supply, SupplyFromFiles(plan.predictions, plan.labels));
  MonitorSettings start;
  start.name = "table";
  ASSIGN_OR_RETURN(MonitorDraft draft, DraftMonitor(start, *supply, DraftInputs::kOneTable, hints));
  if (!draft.doubt.empty()) return absl::InvalidArgumentError(draft.doubt);
  if (as_of && draft.monitor.predictions.time.empty())
    return absl::InvalidArgumentError("--as-of needs times: name their field with --time");
  KeepEssentials(hints, as_of || !hints.time.empty(), draft);
  // Through the parser, so that flags meet the same checks as a config.
  const auto no_secrets = [](const std::string&) {
    return absl::InternalError("a draft has no secrets");
  };
  ASSIGN_OR_RETURN(plan.settings, ParseSettings(RenderDraft({}, draft),
                                                "the config that the flags make", no_secrets));
  return TablePlan{std::move(plan), StateAssumptions(draft)};
}

}  // namespace hindsight
