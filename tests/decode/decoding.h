// A decoder made from a config as a user writes it, and what it has decoded.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/config/parse.h"
#include "lib/decode/decoder.h"
#include "lib/decode/schema_source.h"
#include "tests/support/status.h"

namespace hindsight {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline constexpr Time kNewYear = FromMillis(1'704'067'200'000);
inline constexpr StreamChoice kLabels{0};

// Each part is the inside of a YAML map.
struct MonitorYaml {
  std::string predictions;
  std::string labels;
  std::string rest = "threshold: 0.5";

  MonitorSettings Parse() const {
    const std::string yaml = fmt::format(
        "monitors: [{{name: m, predictions: {{{}}}, labels: {{horizon: 9d, silence: unknown, {}}}, "
        "{}}}]",
        predictions, labels, rest);
    return Must(ParseSettings(yaml, "test.yaml", nullptr)).monitors[0];
  }
};

class HeldSchemas : public SchemaSource {
 public:
  absl::StatusOr<Schema> Fetch(const SchemaId& id) override {
    if (away) return absl::UnavailableError("away");
    if (!by_id.contains(id.text)) return absl::NotFoundError("unknown");
    return by_id[id.text];
  }
  absl::StatusOr<std::string> ReadFile(const std::string& path) override {
    if (!files.contains(path)) return absl::NotFoundError("cannot read " + path);
    return files[path];
  }
  bool has_registry() const override { return true; }

  std::map<std::string, Schema> by_id;
  std::map<std::string, std::string> files;
  bool away = false;
};

struct Decoded {
  template <typename Get>
  auto Each(Get get) const {
    std::vector<decltype(get(Prediction()))> values;
    for (const Prediction& prediction : batch.predictions) values.push_back(get(prediction));
    return values;
  }
  std::vector<double> Scores() const {
    return Each([](const Prediction& prediction) { return prediction.score; });
  }
  std::vector<std::string_view> Models() const {
    return Each([&](const Prediction& prediction) { return batch.View(prediction.model); });
  }
  std::vector<std::string_view> Slices() const {
    std::vector<std::string_view> values;
    for (const Text slice : batch.slices) values.push_back(batch.View(slice));
    return values;
  }
  std::vector<Verdict> Verdicts() const {
    std::vector<Verdict> values;
    for (const Label& label : batch.labels) values.push_back(label.verdict);
    return values;
  }
  std::vector<std::string_view> Reasons() const {
    std::vector<std::string_view> values;
    for (const Reject& reject : batch.rejects) values.push_back(Name(reject.reason));
    return values;
  }

  EventBatch batch;
  std::vector<std::string> ids;
};

struct Decoding : Decoded {
  explicit Decoding(const MonitorYaml& yaml, StreamChoice stream = {}, HeldSchemas held = {})
      : monitor(yaml.Parse()),
        schemas(std::move(held)),
        decoder(Must(MakeDecoder(monitor, stream, SettingsOf(monitor, stream).format, &schemas))) {
    decoder->RecordIds(&ids);
  }

  void Send(std::initializer_list<std::string_view> values, std::vector<Header> headers = {}) {
    for (const std::string_view value : values) {
      Must(decoder->Decode({value, key, timestamp, headers}, batch));
    }
  }

  MonitorSettings monitor;
  HeldSchemas schemas;
  std::unique_ptr<Decoder> decoder;
  std::string key;
  Time timestamp = kNewYear;
};

}  // namespace hindsight
