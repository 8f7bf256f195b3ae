#include "daemon/setup/render_draft.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "daemon/setup/yaml_text.h"
#include "lib/config/envelope_words.h"

namespace hindsight {
namespace {

std::string YamlField(const FieldPath& path) { return path.empty() ? "null" : YamlText(path); }

std::string EnvelopeName(Envelope envelope) {
  const auto is_it = [&](const auto& word) { return word.second == envelope; };
  return std::ranges::find_if(kEnvelopeWords, is_it)->first;
}

// Writes a monitor's keys, indented by their depth and each under its note.
class DraftWriter {
 public:
  explicit DraftWriter(const MonitorDraft& draft) : draft_(draft) {}

  void Key(const std::string& path, const std::string& value = "", std::string_view meaning = "") {
    const std::string indent(4 + 2 * std::ranges::count(path, '.'), ' ');
    if (const auto note = draft_.notes.find(path); note != draft_.notes.end()) {
      text_ += fmt::format("{}# {}{}\n", indent, note->second.decide ? "DECIDE: " : "",
                           note->second.text);
    }
    text_ += fmt::format("{}{}:{}{}{}{}\n", indent, path.substr(path.rfind('.') + 1),
                         value.empty() ? "" : " ", value, meaning.empty() ? "" : "  # ", meaning);
  }

  // Leaves its `fields` open.
  void Stream(const std::string& key, const StreamSettings& stream) {
    Key(key);
    if (!stream.topic.empty()) Key(key + ".topic", YamlText(stream.topic));
    if (stream.format != Format::kJson) Key(key + ".format", std::string(Name(stream.format)));
    if (stream.envelope != Envelope::kNone) Key(key + ".envelope", EnvelopeName(stream.envelope));
    for (const auto& [name, value] : draft_.reading)
      Key(fmt::format("{}.{}", key, name), YamlText(value));
    if (stream.time_unit == TimeUnit::kExcelDays && !draft_.reading.contains("time_unit"))
      Key(key + ".time_unit", "excel");
    if (stream.date_order != DateOrder::kUnstated && !draft_.reading.contains("date_order")) {
      Key(key + ".date_order",
          stream.date_order == DateOrder::kDayFirst ? "day_first" : "month_first");
    }
    Key(key + ".fields");
    Key(key + ".fields.id", YamlField(stream.id.empty() ? "" : stream.id.front()));
    Key(key + ".fields.time", YamlField(stream.time));
  }

  const std::string& text() const { return text_; }

 private:
  const MonitorDraft& draft_;
  std::string text_;
};

void WriteDraftPredictions(const PredictionStream& stream, DraftWriter& out) {
  out.Stream("predictions", stream);
  out.Key("predictions.fields.score", ScoreFieldsText(stream));
  if (stream.model != "model") out.Key("predictions.fields.model", YamlField(stream.model));
  if (!stream.acting.empty()) out.Key("predictions.fields.acting", YamlField(stream.acting));
  if (!stream.amount.empty()) out.Key("predictions.fields.amount", YamlField(stream.amount));
}

void WriteDraftSource(const MonitorSettings& monitor, const LabelSource& source, DraftWriter& out) {
  const std::string key = KeyOfSource(monitor, source);
  out.Stream(key, source);
  if (source.every_event_is) return out.Key(key + ".every_event_is", "positive");
  out.Key(key + ".fields.label", YamlField(source.label));
  if (!monitor.classes.empty()) return;
  out.Key(key + ".positive", YamlList(source.positive));
  out.Key(key + ".negative", YamlList(source.negative));
  if (!source.ignore.empty()) out.Key(key + ".ignore", YamlList(source.ignore), "undecided");
}

void WriteDraftLabels(const MonitorSettings& monitor, DraftWriter& out) {
  if (KeyOfSource(monitor, monitor.labels.sources.front()) != "labels") {
    out.Key("labels");
    out.Key("labels.sources");
  }
  for (const LabelSource& source : monitor.labels.sources) WriteDraftSource(monitor, source, out);
  out.Key("labels.horizon", FormatDuration(monitor.labels.horizon), "a later label does not count");
  const SilenceRule& silence = monitor.labels.silence;
  const std::string passed = silence.passed == Silence::kNegative ? "negative" : "unknown";
  out.Key("labels.silence",
          silence.held == silence.passed ? passed : "{held: unknown, passed: negative}",
          "what a row with no label is");
}

void WriteDraftRules(const MonitorSettings& monitor, DraftWriter& out) {
  if (monitor.classes.empty()) {
    out.Key("score", fmt::format("{{kind: {}, direction: {}}}",
                                 monitor.score.probability ? "probability" : "raw",
                                 monitor.score.higher_is_positive ? "higher" : "lower"));
    out.Key("threshold", fmt::to_string(*monitor.threshold), "scores at or past it are flagged");
    if (!monitor.threshold_note.empty())
      out.Key("threshold_note", YamlText(monitor.threshold_note), "shown beside it");
  } else {
    out.Key("classes", YamlList(monitor.classes));
  }
  if (!monitor.champion.empty()) out.Key("champion", YamlText(monitor.champion));
  std::vector<std::string> windows(monitor.windows.size());
  std::ranges::transform(monitor.windows, windows.begin(), &Window::name);
  out.Key("windows", YamlList(windows));
  if (!monitor.slices.empty())
    out.Key("slices", YamlList(monitor.slices), "figures for each of their values");
}

std::string DraftKafka(const Settings& process) {
  std::string text = fmt::format("kafka:\n  brokers: {}\n", YamlText(process.kafka.brokers));
  if (!process.kafka.properties.empty()) text += "  properties:\n";
  for (const auto& [key, value] : process.kafka.properties) {
    const bool public_value = absl::EndsWith(key, ".location") ||
                              absl::StrContains(key, "mechanism") || key == "security.protocol" ||
                              key == "sasl.username";
    const std::string variable = absl::AsciiStrToUpper(absl::StrReplaceAll(key, {{".", "_"}}));
    text +=
        fmt::format("    {}: {}\n", YamlText(key),
                    public_value ? YamlText(value) : "${" + variable + "}  # from the environment");
  }
  if (!process.schema_registry.url.empty()) {
    text += fmt::format("schema_registry:\n  url: {}\n", YamlText(process.schema_registry.url));
  }
  if (const std::string& user = process.schema_registry.username;
      !user.empty() && !process.schema_registry.url.empty()) {
    text += fmt::format("  username: {}\n  password: ${{{}}}  # from the environment\n",
                        YamlText(user), kRegistryPasswordVariable);
  }
  return text;
}

}  // namespace

std::string ScoreFieldsText(const PredictionStream& stream) {
  if (!stream.class_scores.empty()) return YamlList(stream.class_scores);
  if (stream.model_scores.empty()) return YamlField(stream.score);
  std::vector<std::string> models;
  for (const auto& [model, path] : stream.model_scores)
    models.push_back(YamlText(model) + ": " + YamlText(path));
  return fmt::format("{{{}}}", fmt::join(models, ", "));
}

std::string RenderDraft(const Settings& process, const MonitorDraft& draft) {
  const MonitorSettings& monitor = draft.monitor;
  DraftWriter out(draft);
  WriteDraftPredictions(monitor.predictions, out);
  WriteDraftLabels(monitor, out);
  WriteDraftRules(monitor, out);
  std::vector<std::string> features;
  features.reserve(draft.feature_ideas.size());
  for (const FieldPath& path : draft.feature_ideas)
    features.push_back(YamlText(path) + ": numeric");
  return fmt::format(
      "# Drafted by `hindsight init`. Settle each DECIDE, then run `hindsight check`.\n"
      "{}monitors:\n  - name: {}\n{}{}",
      monitor.predictions.topic.empty() ? "" : DraftKafka(process), YamlText(monitor.name),
      out.text(),
      features.empty() ? ""
                       : fmt::format("    # To watch for drift:\n    # features: {{{}}}\n",
                                     fmt::join(features, ", ")));
}

}  // namespace hindsight
