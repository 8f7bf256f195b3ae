#include "daemon/setup/draft.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "daemon/host/clocks.h"
#include "daemon/setup/guess.h"
#include "daemon/setup/label_words.h"
#include "daemon/setup/yaml_text.h"
#include "lib/decode/spellings.h"

namespace hindsight {
namespace {

constexpr size_t kMostProposedSlices = 3;
constexpr size_t kMostProposedFields = 8;
constexpr bool kDecide = true;

FieldPath PathOf(const FieldProfile* field) { return field == nullptr ? "" : field->path; }

std::vector<FieldPath> FirstPaths(const FieldList& fields, size_t most) {
  std::vector<FieldPath> paths(std::min(most, fields.size()));
  std::ranges::transform(std::span(fields).first(paths.size()), paths.begin(), PathOf);
  return paths;
}

absl::Status NoSuchField(std::string_view problem, const StreamProfile& profile) {
  constexpr size_t kFieldsShown = 40;
  std::vector<std::string> paths = profile.paths();
  paths.resize(std::min(paths.size(), kFieldsShown));
  return absl::InvalidArgumentError(fmt::format("{}; the fields are {}", problem, YamlList(paths)));
}

// The field that a flag names, or else the guess.
absl::StatusOr<const FieldProfile*> NamedOr(const std::string& name, const StreamProfile& profile,
                                            const FieldProfile* guess) {
  if (name.empty()) return guess;
  if (const FieldProfile* field = profile.Find(name)) return field;
  return NoSuchField("no field is named " + YamlText(name), profile);
}

bool AllTimesRead(const FieldProfile& field, size_t events) {
  const size_t settled = field.date_order == DateOrder::kUnstated ? 0 : field.ambiguous_dates;
  return std::max(field.dates + settled, field.numbers.size()) == events &&
         field.latest != kNever && field.latest <= WallTime() && !HoldsSpreadsheetDays(field);
}

// As in `label.0` or `data.0.label`.
bool HasIndex(const FieldPath& path) {
  const std::vector<absl::string_view> parts = absl::StrSplit(path, '.');
  return std::ranges::any_of(parts, [](absl::string_view part) {
    return !part.empty() && std::ranges::all_of(part, absl::ascii_isdigit);
  });
}

// A label source, and what its sample holds.
struct SourceSample {
  LabelSource& source;
  const StreamProfile& profile;
  std::string key;
  const FieldProfile* label = nullptr;
};

class Drafter {
 public:
  Drafter(const StreamProfile& predictions, std::vector<SourceSample> sources, DraftInputs inputs,
          const DraftHints& hints, MonitorDraft& draft)
      : predictions_(predictions),
        sources_(std::move(sources)),
        inputs_(inputs),
        hints_(hints),
        draft_(draft),
        monitor_(draft.monitor) {}

  absl::Status Run() {
    for (SourceSample& sample : sources_) RETURN_IF_ERROR(MapLabel(sample));
    RETURN_IF_ERROR(MapIds());
    RETURN_IF_ERROR(MapTimes());
    RETURN_IF_ERROR(MapScores());
    return MapRest();
  }

 private:
  bool one_table() const { return inputs_ == DraftInputs::kOneTable; }
  void Note(const std::string& key, std::string text, bool decide = false) {
    draft_.notes[key] = {std::move(text), decide};
  }
  void Doubt(std::string text) {
    if (draft_.doubt.empty()) draft_.doubt = std::move(text);
  }
  FieldPath Take(const FieldProfile* field) {
    taken_.push_back(field);
    return PathOf(field);
  }

  absl::Status MapLabel(SourceSample& sample) {
    const StreamProfile& labels = sample.profile;
    const bool named = sources_.size() == 1 || labels.Find(hints_.label) != nullptr;
    ASSIGN_OR_RETURN(sample.label,
                     NamedOr(named ? hints_.label : "", labels, GuessLabelField(labels)));
    if (one_table() && labels.events() == 1 && sample.label != nullptr &&
        HasIndex(sample.label->path)) {
      return absl::FailedPreconditionError(
          "the whole table is one JSON object; save an object for each row, as JSON Lines or an "
          "array (in pandas, orient=\"records\")");
    }
    if (sample.label != nullptr) {
      sample.source.label = Take(sample.label);
    } else if (one_table()) {
      return NoSuchField("cannot tell which field is the label: name it with --label", labels);
    } else if (labels.events() == 0) {
      Note(sample.key + ".fields.label", "there was no label to look at, so these are the defaults",
           kDecide);
    } else {
      sample.source.every_event_is = true;
      Note(sample.key + ".every_event_is",
           "no field looks like a label; if one is, put it under `fields` in place of this",
           kDecide);
    }
    return absl::OkStatus();
  }

  absl::Status MapIds() {
    const StreamProfile& most = std::ranges::max_element(sources_, {}, [](const SourceSample& s) {
                                  return s.profile.events();
                                })->profile;
    // A table needs no id, and a wrong one would merge its rows.
    const FieldProfile* guess =
        one_table() ? predictions_.Find("id")
                    : GuessIdFields(predictions_, most.events() > 0 ? most : predictions_).first;
    ASSIGN_OR_RETURN(const FieldProfile* id, NamedOr(hints_.id, predictions_, guess));
    if (id == nullptr && !one_table()) {
      return NoSuchField("cannot tell which field joins labels to predictions: name it with --id",
                         predictions_);
    }
    if (id == nullptr) {
      monitor_.predictions.id = sources_.front().source.id = {};
      Note("predictions.fields.id", "each row stands alone");
      return absl::OkStatus();
    }
    monitor_.predictions.id = {Take(id)};
    for (const SourceSample& sample : sources_) {
      const FieldProfile* own = one_table() ? id : sample.profile.Find(hints_.id);
      if (own == nullptr) own = GuessIdFields(predictions_, sample.profile, id).second;
      sample.source.id = {PathOf(own == nullptr ? id : own)};
    }
    if (monitor_.predictions.envelope == Envelope::kKserve) {
      Note("predictions.fields.id",
           "the rows of one response are ID:0, ID:1 and so on, and labels must name them so",
           kDecide);
    } else if (id->distinct.size() < id->present) {
      Note("predictions.fields.id", "some ids repeat, and count once for each model");
    }
    return absl::OkStatus();
  }

  absl::Status MapTimes() {
    ASSIGN_OR_RETURN(const FieldProfile* time,
                     NamedOr(hints_.time, predictions_, GuessTimeField(predictions_)));
    draft_.times_are_clean = time != nullptr && AllTimesRead(*time, predictions_.events());
    MapTime("predictions", time, monitor_.predictions);
    for (const SourceSample& sample : sources_) {
      const FieldProfile* label_time = nullptr;
      if (!one_table() || time != nullptr)
        label_time = GuessTimeField(sample.profile, one_table() ? time : nullptr);
      if (sample.profile.events() > 0) MapTime(sample.key, label_time, sample.source);
    }
    return absl::OkStatus();
  }

  void MapTime(const std::string& key, const FieldProfile* field, StreamSettings& stream) {
    if (field == nullptr && stream.envelope != Envelope::kNone)
      return Note(key + ".fields.time", "no event has this field, so the envelope's time is used");
    stream.time = Take(field);
    if (field == nullptr && inputs_ == DraftInputs::kTopics) stream.time = "$timestamp";
    if (field == nullptr) {
      Note(key + ".fields.time", "no field holds a time");
    } else if (HoldsSpreadsheetDays(*field) && !draft_.reading.contains("time_unit")) {
      stream.time_unit = TimeUnit::kExcelDays;
      Note(key + ".fields.time", "its numbers look like a spreadsheet's days", kDecide);
    } else if (field->date_order != DateOrder::kUnstated &&
               !draft_.reading.contains("date_order")) {
      stream.date_order = field->date_order;
    } else if (field->ambiguous_dates > 0) {
      Note(key + ".fields.time",
           "dates such as 03/04/2026 need `date_order: day_first` or `month_first`", kDecide);
    }
  }

  absl::Status MapScores() {
    FieldList scores;
    for (const std::string& name : hints_.scores) {
      // Multiclass scores in one array or object have fields only below it.
      if (hints_.scores.size() == 1 && !hints_.classes.empty()) {
        monitor_.classes = hints_.classes;
        monitor_.predictions.score = name;
        return absl::OkStatus();
      }
      ASSIGN_OR_RETURN(scores.emplace_back(), NamedOr(name, predictions_, nullptr));
    }
    const SourceSample& first = sources_.front();
    const ClassScores by_class =
        first.label == nullptr ? ClassScores() : GuessClassScores(predictions_, *first.label);
    monitor_.classes = hints_.classes;
    if (scores.empty() && by_class.size() > 2) {
      monitor_.classes.clear();
      for (const auto& [name, field] : by_class) {
        monitor_.classes.push_back(name);
        scores.push_back(field);
      }
    }
    if (!monitor_.classes.empty()) {
      if (scores.empty())
        return NoSuchField("with --classes, give a --score for each", predictions_);
      for (const FieldProfile* field : scores)
        monitor_.predictions.class_scores.push_back(Take(field));
      return absl::OkStatus();
    }
    for (const SourceSample& sample : sources_) MapWords(sample);
    for (const auto& [name, field] : by_class) {
      if (hints_.scores.empty() && std::ranges::count(first.source.positive, NormalWord(name)) > 0)
        scores = {field};
    }
    return MapBinaryScores(scores);
  }

  absl::Status MapBinaryScores(FieldList scores) {
    if (scores.empty()) scores = GuessScoreFields(predictions_, taken_);
    if (scores.empty()) {
      scores = NumericFields(predictions_, taken_);
      Note("predictions.fields.score",
           "no field is named like a score, so these are all that hold numbers", kDecide);
      Doubt(std::string(
          NoSuchField("cannot tell which field is the score: name it with --score", predictions_)
              .message()));
    }
    if (scores.empty())
      return NoSuchField("no field holds numbers that could be scores", predictions_);
    if (hints_.scores.empty()) scores.resize(std::min(scores.size(), kMostProposedFields));
    monitor_.predictions.score = scores.front()->path;
    for (const FieldProfile* field : scores) {
      if (field->numbers.empty())
        return absl::FailedPreconditionError(YamlText(field->path) + " holds no numbers");
      Take(field);
      if (scores.size() > 1) monitor_.predictions.model_scores[field->path] = field->path;
    }
    if (scores.size() > 1) {
      monitor_.champion = scores.front()->path;
      Note("champion", "each score is a model, and the first is taken to be the one acted on",
           kDecide);
    }
    MapScale(scores);
    return absl::OkStatus();
  }

  void MapScale(const FieldList& scores) {
    const auto wide = std::ranges::find_if_not(
        scores, [](const FieldProfile* field) { return HoldsProbabilities(*field); });
    monitor_.score = {.probability = hints_.score_kind.empty() ? wide == scores.end()
                                                               : hints_.score_kind != "raw",
                      .higher_is_positive = hints_.direction != "lower"};
    if (hints_.score_kind.empty() && wide != scores.end()) {
      const std::string range = fmt::format("{} runs from {} to {}", YamlText((*wide)->path),
                                            (*wide)->Quantile(0), (*wide)->Quantile(1));
      Note("score", range + "; set `direction: lower` if a high score is the safe one", kDecide);
      Doubt(range +
            ", so it is no probability: give --score-kind raw, and --direction lower if a high "
            "score is the safe one");
    }
    monitor_.threshold = hints_.threshold;
    if (hints_.threshold && monitor_.score.probability &&
        !(*hints_.threshold >= 0 && *hints_.threshold <= 1)) {
      Note("threshold", "the scores look like probabilities, which this cut-off does not fit",
           kDecide);
      Doubt("a probability's --threshold lies in [0, 1]; for another scale, give --score-kind raw");
    }
    if (hints_.threshold) return;
    monitor_.threshold = monitor_.score.probability ? 0.5 : scores.front()->Quantile(0.5);
    monitor_.threshold_note = "a guess";
    Note("threshold",
         fmt::format("{}; use the cut-off that you act on",
                     monitor_.score.probability ? "a guess" : "the median score"),
         kDecide);
  }

  void MapWords(const SourceSample& sample) {
    UnknownWords unknown =
        SortLabelWords(sample.label, hints_.positive, hints_.negative, sample.source);
    if (unknown.words.empty()) return;
    unknown.words.resize(std::min(unknown.words.size(), kMostProposedFields));
    const std::string words = YamlList(unknown.words);
    Note(sample.key + ".positive",
         fmt::format("the labels {} are in no list, and will be rejected", words), kDecide);
    if (!unknown.stray)
      Doubt(fmt::format(
          "cannot tell what the labels {} mean: give --positive and --negative, or --classes",
          words));
  }

  absl::Status MapRest() {
    ASSIGN_OR_RETURN(const FieldProfile* model,
                     NamedOr(hints_.model, predictions_, GuessModelField(predictions_)));
    if (model != nullptr && monitor_.predictions.model_scores.empty())
      monitor_.predictions.model = Take(model);
    if (model != nullptr) monitor_.predictions.acting = Take(predictions_.Find("acting"));
    if (const FieldProfile* type = predictions_.Find("type");
        monitor_.predictions.envelope == Envelope::kCloudEvents && type != nullptr &&
        type->distinct.size() > 1) {
      Take(type);
      Note("predictions.envelope",
           "the events are of several types; give each stream its own, as `filter: {type: [TYPE]}`",
           kDecide);
    }
    monitor_.predictions.amount = PathOf(GuessAmountField(predictions_));
    for (const std::string& name : hints_.slices) {
      ASSIGN_OR_RETURN(const FieldProfile* slice, NamedOr(name, predictions_, nullptr));
      monitor_.slices.push_back(Take(slice));
    }
    if (hints_.slices.empty())
      monitor_.slices = FirstPaths(GuessSliceFields(predictions_, taken_), kMostProposedSlices);
    draft_.feature_ideas = FirstPaths(NumericFields(predictions_, taken_), kMostProposedFields);
    if (monitor_.predictions.time.empty()) monitor_.windows.clear();
    if (inputs_ != DraftInputs::kTopics) monitor_.windows.push_back({"all", std::nullopt});
    return absl::OkStatus();
  }

  const StreamProfile& predictions_;
  std::vector<SourceSample> sources_;
  DraftInputs inputs_;
  const DraftHints& hints_;
  MonitorDraft& draft_;
  MonitorSettings& monitor_;
  FieldList taken_;
};

// In the first format that reads any record. `stream` is the monitor's `choice`.
absl::StatusOr<StreamProfile> ProfileInOwnFormat(EventSupply& supply,
                                                 const MonitorSettings& monitor,
                                                 StreamChoice choice, StreamSettings& stream) {
  if (stream.topic.empty()) return supply.Profile(monitor, choice);  // A file shows its own.
  for (const Format format : {Format::kJson, Format::kAvro, Format::kProtobuf}) {
    stream.format = format;
    ASSIGN_OR_RETURN(StreamProfile profile, supply.Profile(monitor, choice));
    if (profile.events() > 0) return profile;
  }
  stream.format = Format::kJson;
  return StreamProfile(stream);
}

// Sets the stream's format and envelope, and looks inside.
absl::StatusOr<StreamProfile> ProfileInsideEnvelope(EventSupply& supply,
                                                    const MonitorSettings& monitor,
                                                    StreamChoice choice, StreamSettings& stream) {
  ASSIGN_OR_RETURN(StreamProfile outside, ProfileInOwnFormat(supply, monitor, choice, stream));
  stream.envelope = GuessEnvelope(outside);
  // Labels that share KServe's topic are CloudEvents of their own.
  if (choice.label_source && stream.envelope == Envelope::kKserve)
    stream.envelope = Envelope::kCloudEvents;
  if (stream.envelope == Envelope::kNone) return outside;
  return supply.Profile(monitor, choice);
}

}  // namespace

std::string KeyOfSource(const MonitorSettings& monitor, const LabelSource& source) {
  const bool unnamed = monitor.labels.sources.size() == 1 && source.name == LabelSource().name;
  return unnamed ? "labels" : "labels.sources." + source.name;
}

absl::StatusOr<MonitorDraft> DraftMonitor(MonitorSettings start, EventSupply& supply,
                                          DraftInputs inputs, const DraftHints& hints) {
  MonitorDraft draft{.monitor = std::move(start), .reading = hints.reading};
  RETURN_IF_ERROR(OverrideReading(hints.reading, draft.monitor));
  ASSIGN_OR_RETURN(const StreamProfile predictions,
                   ProfileInsideEnvelope(supply, draft.monitor, {}, draft.monitor.predictions));
  if (predictions.fields().empty()) {
    return absl::FailedPreconditionError(
        inputs == DraftInputs::kTopics
            ? "the predictions' topic has no record that can be read; for Avro or Protobuf, give "
              "--schema-registry"
            : "no row of the predictions can be read");
  }
  std::deque<StreamProfile> labels;
  std::vector<SourceSample> samples;
  for (LabelSource& source : draft.monitor.labels.sources) {
    if (inputs == DraftInputs::kOneTable) {
      source.envelope = draft.monitor.predictions.envelope;
    } else {
      ASSIGN_OR_RETURN(StreamProfile profile,
                       ProfileInsideEnvelope(supply, draft.monitor, {samples.size()}, source));
      labels.push_back(std::move(profile));
    }
    samples.push_back(
        {source, labels.empty() ? predictions : labels.back(), KeyOfSource(draft.monitor, source)});
  }
  RETURN_IF_ERROR(Drafter(predictions, std::move(samples), inputs, hints, draft).Run());
  return draft;
}

}  // namespace hindsight
