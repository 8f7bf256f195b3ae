#include <algorithm>
#include <cmath>

#include "lib/config/envelope_words.h"
#include "lib/config/keys.h"

namespace hindsight {
namespace {

constexpr size_t kMostFields = 1000;

std::vector<ConfigKey> Joined(std::vector<ConfigKey> first, std::vector<ConfigKey> second) {
  std::ranges::move(second, std::back_inserter(first));
  return first;
}

Shape FormatShape(Format& format) {
  return ChoiceShape({kFormatNames.begin(), kFormatNames.end()}, static_cast<size_t>(format),
                     [&format](size_t place) { format = static_cast<Format>(place); });
}

Shape DelimiterShape(char& mark) {
  return Choice<char>(mark, {{",", ','}, {";", ';'}, {"\t", '\t'}, {"tab", '\t'}, {"|", '|'}});
}

Shape DecimalMarkShape(char& mark) { return Choice<char>(mark, {{".", '.'}, {",", ','}}); }

Shape ScaleShape(double& scale) {
  return NumberShape(scale, 0, 100).Then([&scale](const ConfigNode& node) {
    return scale == std::trunc(scale) ? absl::OkStatus() : node.Expected("a whole number");
  });
}

Shape IdShape(std::vector<FieldPath>& id) {
  Shape shape = ListOf(id, kMostFields, FieldShape).Then([&id](const ConfigNode&) {
    std::erase(id, "");
    return absl::OkStatus();
  });
  shape.initial = "id";
  return shape;
}

std::vector<ConfigKey> SharedFields(StreamSettings& s) {
  return {
      {"id",
       "Joins a label to its prediction. Several fields make one id; `null` numbers a file's rows.",
       IdShape(s.id)},
      {"time", "When the event happened. `null`: events carry no time.", FieldShape(s.time)},
      {"audit_rate", "The probability with which the row was drawn for audit.",
       FieldShape(s.audit_rate)},
  };
}

Shape ScoreFieldShape(PredictionStream& s) {
  using enum ConfigNode::Kind;
  return EitherShape({{kScalar, FieldShape(s.score)},
                      {kList, ListOf(s.class_scores, kMostFields, FieldShape)},
                      {kMap, MapOf(s.model_scores, kMostFields, FieldShape)}});
}

Shape PredictionFields(PredictionStream& s) {
  return SectionShape(Joined(
      SharedFields(s),
      {{"score", "The score. A list names a field per class; a map, a field per model.",
        ScoreFieldShape(s)},
       {"model", "The model's name or version; `default` where it is absent.", FieldShape(s.model)},
       {"decision", "Whether the model flagged the row, in place of a threshold.",
        FieldShape(s.decision)},
       {"action", "What was done with a flagged row, such as review or block.",
        FieldShape(s.action)},
       {"held", "Whether the row was stopped. Unmapped: whether the acting model flagged it.",
        FieldShape(s.held)},
       {"acting", "Whether this prediction is the one acted on.", FieldShape(s.acting)},
       {"amount", "The money at stake.", FieldShape(s.amount)},
       {"entity", "The account or card, so that intervals allow for its many rows.",
        FieldShape(s.entity)}}));
}

Shape LabelFields(LabelSource& s) {
  return SectionShape(
      Joined(SharedFields(s), {{"label", "The outcome.", FieldShape(s.label)},
                               {"source", "Names the event's source, where several share a topic.",
                                FieldShape(s.source)}}));
}

Shape ClassShape(bool& positive) {
  return Choice<bool>(positive, {{"positive", true}, {"negative", false}});
}

}  // namespace

std::vector<ConfigKey> ReadingKeys(StreamSettings& s) {
  return {
      {"topic", "The Kafka topic.", NameShape(s.topic)},
      {"format", "Of the topic's records. A file shows its own.", FormatShape(s.format)},
      {"envelope", "What each event is wrapped in.", Choice(s.envelope, kEnvelopeWords)},
      {"schema_file", "An Avro or Protobuf schema, in place of a registry.",
       TextShape(s.schema_file)},
      {"message", "The Protobuf type within `schema_file`.", TextShape(s.message)},
      {"columns", "Column names for CSV that has no header.",
       ListOf(s.columns, kMostFields, TextShape)},
      {"filter", "By field, the values that an event must have to belong to this stream.",
       MapOf(s.filter, kMostFields, WordsShape)},
      {"date_order", "Settles dates such as 03/04/2026.",
       Choice<DateOrder>(s.date_order, {{"day_first", DateOrder::kDayFirst},
                                        {"month_first", DateOrder::kMonthFirst}})},
      {"time_unit", "Of times that are numbers. `auto` goes by their size.",
       Choice<TimeUnit>(s.time_unit, {{"auto", TimeUnit::kByMagnitude},
                                      {"s", TimeUnit::kSeconds},
                                      {"ms", TimeUnit::kMillis},
                                      {"us", TimeUnit::kMicros},
                                      {"ns", TimeUnit::kNanos},
                                      {"excel", TimeUnit::kExcelDays}})},
      {"delimiter", "Between CSV cells. A file's header shows it.",
       Optional(s.delimiter, DelimiterShape)},
      {"decimal_mark", "Settles numbers such as 1,234.",
       Optional(s.decimal_mark, DecimalMarkShape)},
      {"decimal_scales", "Debezium JSON with no schema: by column, a base64 decimal's places.",
       MapOf(s.decimal_scales, kMostFields, ScaleShape)},
      {"encoding", "Of files, as `iconv -l` names it.", NameShape(s.encoding)},
  };
}

Shape PredictionsShape(PredictionStream& s) {
  s.topic = "predictions";
  return SectionShape(
      Joined(ReadingKeys(s),
             {{"fields", "Where each part of a prediction is found.", PredictionFields(s)},
              {"decision_values", "Words in `decision` that mean flagged, beside 1 and true.",
               WordsShape(s.decision_values)},
              {"held_values", "The same for `held`.", WordsShape(s.held_values)},
              {"acting_values", "The same for `acting`.", WordsShape(s.acting_values)}}));
}

std::vector<ConfigKey> LabelSourceKeys(LabelSource& s) {
  if (s.topic.empty()) s.topic = "labels";
  return Joined(
      ReadingKeys(s),
      {{"fields", "Where each part of a label is found.", LabelFields(s)},
       {"positive", "Labels that mean positive.", WordsShape(s.positive)},
       {"negative", "Labels that mean negative.", WordsShape(s.negative)},
       {"ignore", "Labels that mean undecided. Null and empty always do.", WordsShape(s.ignore)},
       {"exclude", "Labels that take the row out of every outcome metric.", WordsShape(s.exclude)},
       {"retract", "Labels that withdraw the row's earlier ones.", WordsShape(s.retract)},
       {"every_event_is", "For a stream with no label field, such as chargebacks.",
        Optional(s.every_event_is, ClassShape)},
       {"max_quiet", "How long without a label is a stall. Unset: by the feed's own rhythm.",
        Optional(s.max_quiet, DurationShape)}});
}

}  // namespace hindsight
