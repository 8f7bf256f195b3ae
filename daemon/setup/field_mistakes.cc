#include <fmt/format.h>

#include <algorithm>

#include "daemon/setup/mistakes.h"
#include "daemon/setup/yaml_text.h"
#include "lib/config/suggest.h"
#include "lib/decode/spellings.h"

namespace hindsight {
namespace {

using MappedPaths = std::vector<std::pair<std::string, FieldPath>>;  // By the key that maps each.

std::vector<FieldPath> ScorePaths(const PredictionStream& stream) {
  std::vector<FieldPath> paths = stream.class_scores;
  for (const auto& [model, path] : stream.model_scores) paths.push_back(path);
  if (paths.empty()) paths.push_back(stream.score);
  return paths;
}

MappedPaths PathsOfPredictions(const MonitorSettings& monitor) {
  const PredictionStream& s = monitor.predictions;
  MappedPaths paths = {{"fields.decision", s.decision},
                       {"fields.action", s.action},
                       {"fields.held", s.held},
                       {"fields.acting", s.acting},
                       {"fields.amount", s.amount},
                       {"fields.entity", s.entity},
                       {"fields.model", s.model == "model" ? "" : s.model}};
  for (const FieldPath& path : ScorePaths(s)) paths.emplace_back("fields.score", path);
  for (const FieldPath& path : monitor.slices) paths.emplace_back("slices", path);
  for (const Feature& feature : monitor.features) paths.emplace_back("features", feature.path);
  return paths;
}

void FindAbsentFields(const std::string& noun, const StreamSettings& stream, MappedPaths mapped,
                      const StreamProfile& profile, std::vector<Mistake>& mistakes) {
  if (stream.envelope == Envelope::kKserve) return;  // Its outputs are not profiled.
  for (const FieldPath& path : stream.id) mapped.emplace_back("fields.id", path);
  mapped.emplace_back("fields.time", stream.time);
  const std::vector<std::string> paths = profile.paths();
  for (const auto& [key, path] : mapped) {
    const auto below = [prefix = path + "."](const std::string& other) {
      return other.starts_with(prefix);
    };
    const bool may_be_envelopes =
        stream.envelope != Envelope::kNone && (key == "fields.time" || path.find('.') != path.npos);
    if (may_be_envelopes || path.empty() || path.starts_with('$') ||
        profile.Find(path) != nullptr || std::ranges::any_of(paths, below))
      continue;
    mistakes.push_back(
        {fmt::format("No sampled {} has the field {}, which `{}` names.", noun, YamlText(path),
                     key),
         fmt::format("The nearest field is {}.{}", YamlText(NearestWord(path, paths)),
                     key == "fields.time" ? " If there is no time, write `time: null`, or `time: "
                                            "$timestamp` for the Kafka record's."
                                          : "")});
  }
}

void FindScaleMistakes(const MonitorSettings& monitor, const StreamProfile& profile,
                       std::vector<Mistake>& mistakes) {
  for (const FieldPath& path : ScorePaths(monitor.predictions)) {
    const FieldProfile* field = profile.Find(path);
    if (!monitor.score.probability || field == nullptr || !field->numeric() ||
        field->within_unit_interval())
      continue;
    const double low = field->Quantile(0);
    const double high = field->Quantile(1);
    const std::string_view scale = low < 0 || high > 1000 ? "another"
                                   : high > 100           ? "a 0-1000"
                                                          : "a 0-100";
    mistakes.push_back(
        {fmt::format("{} runs from {} to {}: scores on {} scale, where probabilities are expected.",
                     YamlText(path), low, high, scale),
         "Set `score: {kind: raw}`, and give the threshold on that scale."});
  }
}

void FindUnmappedWords(const MonitorSettings& monitor, const LabelSource& source,
                       const StreamProfile& profile, std::vector<Mistake>& mistakes) {
  constexpr size_t kWordsShown = 10;
  const FieldProfile* field = profile.Find(source.label);
  // The profile does not tell whose an event is, where streams share a topic.
  if (field == nullptr || source.every_event_is || !source.filter.empty()) return;
  std::map<std::string, size_t> unmapped = field->words;
  for (const LabelSource& other : monitor.labels.sources) {
    if (&other != &source && source.source.empty()) continue;
    for (const Words* list : {&other.positive, &other.negative, &other.ignore, &other.exclude,
                              &other.retract, &monitor.classes}) {
      for (const std::string& word : *list) unmapped.erase(NormalWord(word));
    }
  }
  if (unmapped.empty()) return;
  Words words;
  size_t labels = 0;
  for (const auto& [word, count] : unmapped) {
    if (words.size() < kWordsShown) words.push_back(word);
    labels += count;
  }
  mistakes.push_back(
      {fmt::format(
           "The label words {} are unmapped, so {} of the sampled labels would be rejected.",
           YamlList(words), labels),
       fmt::format("Add each to {}, `ignore` or `exclude`.",
                   monitor.classes.empty() ? "`positive`, `negative`" : "`classes`")});
}

}  // namespace

void FindFieldMistakes(const MonitorSettings& monitor, StreamChoice stream,
                       const StreamProfile& profile, std::vector<Mistake>& mistakes) {
  if (profile.fields().empty()) return;
  if (!stream.label_source) {
    FindAbsentFields("prediction", monitor.predictions, PathsOfPredictions(monitor), profile,
                     mistakes);
    FindScaleMistakes(monitor, profile, mistakes);
    return;
  }
  const LabelSource& source = monitor.labels.sources[*stream.label_source];
  const std::string noun =
      monitor.labels.sources.size() == 1 ? "label" : YamlText(source.name) + " label";
  FindAbsentFields(noun, source,
                   {{"fields.label", source.every_event_is ? "" : source.label},
                    {"fields.source", source.source}},
                   profile, mistakes);
  FindUnmappedWords(monitor, source, profile, mistakes);
}

}  // namespace hindsight
