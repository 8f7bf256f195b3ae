#include "lib/report/writers/json_writer.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace hindsight {
namespace {

constexpr size_t kJsonPieceBytes = size_t{64} << 10;

std::string AsValidUtf8(std::string_view bytes) {
  rapidjson::StringBuffer valid;
  // A sequence cut short by the end reads these zeros rather than past them.
  const std::string padded = std::string(bytes) + std::string(3, '\0');
  for (size_t at = 0; at < bytes.size();) {
    rapidjson::StringStream rest(padded.data() + at);
    unsigned code_point = 0;
    const bool sound = rapidjson::UTF8<>::Decode(rest, &code_point);
    rapidjson::UTF8<>::Encode(valid, sound ? code_point : 0xFFFD);
    at += sound ? rest.Tell() : 1;
  }
  return {valid.GetString(), valid.GetSize()};
}

}  // namespace

struct JsonWriter::State {
  TextSink sink;
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
  bool omits_times = false;
};

JsonWriter::JsonWriter(TextSink sink) : state_(std::make_unique<State>()) {
  state_->sink = std::move(sink);
}

JsonWriter::~JsonWriter() = default;

void JsonWriter::OmitTimes() { state_->omits_times = true; }

void JsonWriter::Drain() {
  if (state_->buffer.GetSize() < kJsonPieceBytes && !state_->writer.IsComplete()) return;
  state_->sink({state_->buffer.GetString(), state_->buffer.GetSize()});
  state_->buffer.Clear();
}

void JsonWriter::Object(Body members) {
  state_->writer.StartObject();
  members();
  state_->writer.EndObject();
  Drain();
}

void JsonWriter::Array(Body items) {
  state_->writer.StartArray();
  items();
  state_->writer.EndArray();
  Drain();
}

void JsonWriter::Key(std::string_view key) { Value(key); }
void JsonWriter::Null() { state_->writer.Null(); }
void JsonWriter::Raw(std::string_view object) {
  state_->writer.RawValue(object.data(), object.size(), rapidjson::kObjectType);
}
void JsonWriter::Value(bool value) { state_->writer.Bool(value); }
void JsonWriter::Integer(int64_t value) { state_->writer.Int64(value); }

void JsonWriter::Value(double value) {
  if (!std::isfinite(value)) return Null();
  if (std::abs(value) < 0x1p53 && value == std::trunc(value)) {
    return Integer(static_cast<int64_t>(value));
  }
  state_->writer.Double(value);
}

void JsonWriter::Value(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    state_->writer.String(text.empty() ? "" : text.data(), text.size());
    return;
  }
  const std::string valid = AsValidUtf8(text);
  state_->writer.String(valid.data(), valid.size());
}

void JsonWriter::Value(Time time) {
  if (state_->omits_times || time <= kNever || time >= kForever) return Null();
  Value(FormatTime(time));
}

void JsonWriter::Value(const Estimate& estimate) {
  Object([&] { Members(estimate); });
}

void JsonWriter::Members(const Estimate& estimate) {
  Field("value", estimate.value);
  if (estimate.lower) Field("lower", *estimate.lower);
  if (estimate.upper) Field("upper", *estimate.upper);
  if (!estimate.method.empty()) Field("method", estimate.method);
  if (estimate.error_bound) Field("error_bound", *estimate.error_bound);
  if (!estimate.value) Field("reason", estimate.reason);
}

}  // namespace hindsight
