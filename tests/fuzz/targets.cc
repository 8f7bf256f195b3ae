#include "tests/fuzz/targets.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <vector>

#include "daemon/files/event_reader.h"
#include "lib/base/parse_time.h"
#include "lib/base/text.h"
#include "lib/config/parse.h"
#include "lib/decode/sample.h"
#include "lib/decode/schema_source.h"
#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"
#include "lib/join/record.h"
#include "lib/window/tally.h"

namespace hindsight {
namespace {

void Promise(bool kept, const char* what) {
  if (kept) return;
  fmt::print(stderr, "broken promise: {}\n", what);
  std::abort();
}

// Between them, these read every kind of field.
const std::vector<MonitorSettings>& FuzzMonitors() {
  static const Settings settings = *ParseSettings(R"(
monitors:
  - name: binary
    predictions:
      fields: {held: held, acting: acting, amount: amount, entity: tags.user, audit_rate: rate}
      columns: [id, ts, score, amount]
    labels: {horizon: 9d, silence: unknown, retract: [$delete], fields: {source: model}}
    threshold: 0.5
    slices: [country, $key.id]
    features: {x.0: numeric, x.1.y: categorical}
  - name: classes
    predictions: {fields: {id: [id, $row], score: x}, columns: [id, x]}
    labels: {horizon: 9d, silence: unknown}
    classes: [a, b]
  - name: models
    predictions: {fields: {score: {a: score, b: x.0}, decision: held}, columns: [id, score, held]}
    labels: {horizon: 9d, silence: unknown, columns: [id, label]}
)",
                                                  "fuzz.yaml", nullptr);
  return settings.monitors;
}

size_t CheckBatch(const MonitorSettings& monitor, const EventBatch& batch) {
  for (const Prediction& prediction : batch.predictions) {
    Promise(prediction.score >= 0 && prediction.score <= 1, "a probability lies in [0, 1]");
    Promise(std::abs(prediction.amount) <= 1e15, "an amount is bounded");
    Promise(prediction.time > kNever && prediction.time < kForever, "a prediction has a time");
    Promise(prediction.first_slice + monitor.slices.size() <= batch.slices.size() &&
                prediction.first_feature + monitor.features.size() <= batch.features.size() &&
                prediction.first_class_score + monitor.classes.size() <= batch.class_scores.size(),
            "a prediction's runs lie in its batch");
  }
  for (const FeatureValue& feature : batch.features) {
    Promise(std::isfinite(feature.number), "a feature is finite");
  }
  return batch.predictions.size() + batch.labels.size();
}

// A decoder for each stream of each monitor, and one schema under every id.
class Decoders : public SchemaSource {
 public:
  Decoders(Format format, Envelope envelope, std::string_view schema = "")
      : schema_{format, {{"schema", std::string(schema)}}}, monitors_(FuzzMonitors()) {
    for (MonitorSettings& monitor : monitors_) {
      monitor.predictions.envelope = monitor.labels.sources[0].envelope = envelope;
      for (const StreamChoice stream : {StreamChoice{}, StreamChoice{0}}) {
        auto decoder = MakeDecoder(monitor, stream, format, this);
        if (decoder.ok()) decoders_.emplace_back(&monitor, *std::move(decoder));
      }
    }
  }

  size_t Decode(std::string_view value) {
    const Message message{.value = value, .key = value, .timestamp = FromMillis(0)};
    size_t events = 0;
    for (const auto& [monitor, decoder] : decoders_) {
      batch_.Clear();
      Promise(decoder->Decode(message, batch_).ok(), "a bad record never stops the stream");
      events += CheckBatch(*monitor, batch_);
    }
    return events;
  }

  void List(std::string_view value) { ListFields({value}, {}, schema_.format, this).IgnoreError(); }

  absl::StatusOr<Schema> Fetch(const SchemaId& /*id*/) final { return schema_; }
  absl::StatusOr<std::string> ReadFile(const std::string& /*path*/) final {
    return absl::NotFoundError("no files");
  }
  bool has_registry() const final { return true; }

 private:
  Schema schema_;
  std::vector<MonitorSettings> monitors_;
  std::vector<std::pair<const MonitorSettings*, std::unique_ptr<Decoder>>> decoders_;
  EventBatch batch_;
};

template <Format kFormat, Envelope kEnvelope = Envelope::kNone>
size_t FuzzPlain(std::string_view input) {
  static Decoders decoders(kFormat, kEnvelope);
  if (kEnvelope == Envelope::kNone) decoders.List(input);
  return decoders.Decode(input);
}

// The input is a schema, and then from its first zero byte a framed record.
template <Format kFormat>
size_t FuzzSchema(std::string_view input) {
  const size_t split = std::min(input.find('\0'), input.size());
  Decoders decoders(kFormat, Envelope::kNone, input.substr(0, split));
  decoders.List(input.substr(split));
  return decoders.Decode(input.substr(split));
}

// Far quicker, as the schema is fixed and the input only a record's body.
size_t FuzzAvroRecord(std::string_view input) {
  static Decoders decoders(Format::kAvro, Envelope::kNone, R"(
    {"type":"record","name":"P","namespace":"n", "fields":[
    {"name":"id","type":{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}},
    {"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},
    {"name":"score","type":"float"}, {"name":"held","type":"boolean"},
    {"name":"amount","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
    {"name":"tags","type":{"type":"map","values":"long"}},
    {"name":"country","type":{"type":"enum","name":"C","symbols":["DE"]}},
    {"name":"x","type":{"type":"array", "items":["double",{"type":"record","name":"Y", "fields":[
    {"name":"y","type":"string"}]}]}}, {"name":"next","type":["null","P"]}]})");
  return decoders.Decode(std::string("\0\0\0\0\1", 5).append(input));
}

size_t FuzzProtobufRecord(std::string_view input) {
  static Decoders decoders(Format::kProtobuf, Envelope::kNone, R"(
    syntax = "proto3"; import "google/protobuf/timestamp.proto";
    import "google/protobuf/struct.proto"; import "google/protobuf/wrappers.proto";  message P {
    string id = 1; google.protobuf.Timestamp ts = 2; float score = 3; bool held = 4;
    google.protobuf.DoubleValue amount = 5; map<string,sint64> tags = 6; enum C { X = 0; DE = 1;
    }C country = 7; google.protobuf.ListValue x = 8; repeated fixed32 label = 9; P next = 10; })");
  return decoders.Decode(std::string("\0\0\0\0\1", 5).append(input));
}

size_t FuzzSpellings(std::string_view input) {
  size_t read = 0;
  for (const char mark : {'.', ','}) {
    const auto number = ReadNumber(input, mark);
    Promise(!number.ambiguous && std::isfinite(number.value.value_or(0)),
            "a mark settles a number");
    read += number.value ? 1 : 0;
  }
  for (const TimeUnit unit : {TimeUnit::kByMagnitude, TimeUnit::kSeconds, TimeUnit::kExcelDays}) {
    read += ReadTime(input, DateOrder::kDayFirst, unit).value ? 1 : 0;
  }
  if (const std::optional<Time> time = ParseTime(input); time && FormatTime(*time).size() == 20) {
    Promise(ToMillis(*time) < 0 || ParseTime(FormatTime(*time)) == time,
            "a time survives printing");
  }
  Promise(NormalWord(NormalWord(input)) == NormalWord(input), "a normal word stays as it is");
  const std::string name = DisplayName(input);
  Promise(simdjson::validate_utf8(name.data(), name.size()), "a name is UTF-8");
  return read;
}

size_t FuzzFile(std::string_view input) {
  const int descriptor = memfd_create("input", 0);
  Promise(write(descriptor, input.data(), input.size()) == std::ssize(input),
          "memory takes a write");
  const EventFile file{fmt::format("/dev/fd/{}", descriptor), {{}, {0}}};
  const MonitorSettings& monitor = FuzzMonitors()[0];
  size_t events = 0;
  if (const auto reader = EventReader::Open(monitor, file); reader.ok()) {
    for (EventBatch batch; (*reader)->Read(batch).value_or(false);) {
      events += CheckBatch(monitor, batch);
    }
  }
  close(descriptor);
  return events;
}

size_t FuzzConfig(std::string_view input) {
  const auto settings =
      ParseSettings(input, "fuzz.yaml", [](const std::string& name) { return name; });
  Promise(settings.ok() || absl::IsInvalidArgument(settings.status()),
          "a bad config is wrong usage");
  if (!settings.ok()) return 0;
  for (const MonitorSettings& monitor : settings->monitors) {
    MakeDecoder(monitor, {}, Format::kJson, nullptr).IgnoreError();
  }
  return settings->monitors.size();
}

template <typename Stored>
size_t FuzzStored(std::string_view input) {
  Stored value;
  if (!FromBytes(input, value).ok()) return 0;
  Stored again;
  Promise(FromBytes(ToBytes(value), again).ok() && ToBytes(again) == ToBytes(value),
          "what was read can be stored and read again");
  return 1;
}

size_t FuzzState(std::string_view input) {
  return FuzzStored<Record>(input) + FuzzStored<Tally>(input);
}

}  // namespace

const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> targets = {
      {"avro-record", FuzzAvroRecord},
      {"avro-schema", FuzzSchema<Format::kAvro>},
      {"cloudevents", FuzzPlain<Format::kJson, Envelope::kCloudEvents>},
      {"config", FuzzConfig},
      {"csv", FuzzPlain<Format::kCsv>},
      {"debezium", FuzzPlain<Format::kJson, Envelope::kDebezium>},
      {"file", FuzzFile},
      {"json", FuzzPlain<Format::kJson>},
      {"kserve", FuzzPlain<Format::kJson, Envelope::kKserve>},
      {"protobuf-record", FuzzProtobufRecord},
      {"protobuf-schema", FuzzSchema<Format::kProtobuf>},
      {"spellings", FuzzSpellings},
      {"state", FuzzState}};
  return targets;
}

}  // namespace hindsight
