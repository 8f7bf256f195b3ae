#include <absl/strings/numbers.h>

#include <algorithm>
#include <memory>

#include "lib/base/text.h"
#include "lib/decode/json_document.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

// Kafka Connect sends decimals as base64 and dates as counts of days. Only its schema says so.
void ApplyConnectSchema(Json schema, Json json, const FieldNode& node, Row& row) {
  constexpr size_t kMostColumns = 4096;  // More than any database allows.
  const std::string_view name = StringOr(schema["name"]);
  int64_t number = 0;
  simdjson::dom::array fields;
  if (name == "org.apache.kafka.connect.data.Decimal") {
    if (json.is_string() &&
        absl::SimpleAtoi(ToAbsl(StringOr(schema["parameters"]["scale"])), &number)) {
      node.Set(row, row.Base64Decimal(json.get_string().value_unsafe(), number));
    }
  } else if (name == "io.debezium.data.VariableScaleDecimal") {
    if (Holds(json["scale"], number)) {
      node.Set(row, row.Base64Decimal(StringOr(json["value"]), number));
    }
  } else if (name == "io.debezium.time.Date" || name == "org.apache.kafka.connect.data.Date") {
    if (json.get(number) == simdjson::SUCCESS) node.Set(row, Value::Days(number));
  } else if (Holds(schema["fields"], fields) && fields.size() <= kMostColumns) {
    for (const Json field : fields) {
      const std::string_view key = StringOr(field["field"]);
      const FieldNode* child = node.Child(key);
      if (Json value; child != nullptr && Holds(json[key], value)) {
        ApplyConnectSchema(field, value, *child, row);
      }
    }
  }
}

class JsonReader : public Reader {
 public:
  explicit JsonReader(const FieldTree& tree)
      : root_(tree.root()),
        row_(tree.MakeRow()),
        may_be_connect_(tree.growing() ||
                        std::ranges::any_of(tree.paths(), [](const FieldPath& path) {
                          return path.starts_with("payload.");
                        })) {}

  absl::Status Read(const Message& message, RowSink sink) override {
    RETURN_IF_ERROR(document_.Parse(message.value));
    const Json json = document_.root();
    row_.place = 0;
    if (!json.is_array() || root_.items_end() > 0) return ReadEvent(json, sink);

    const simdjson::dom::array events = json.get_array().value_unsafe();
    if (events.size() > kMostEventsInRecord) return TooManyEvents();
    absl::Status status = events.size() > 0 ? absl::OkStatus() : NotAnObject();
    for (const Json event : events) {
      status.Update(ReadEvent(event, sink));
      ++row_.place;
    }
    return status;
  }

 private:
  static absl::Status NotAnObject() {
    return absl::InvalidArgumentError("the event is not a JSON object");
  }

  absl::Status ReadEvent(Json json, RowSink sink) {
    if (!json.is_object() && !(json.is_array() && root_.items_end() > 0)) return NotAnObject();
    row_.Clear();
    document_.Collect(json, root_, row_);
    Json schema;
    Json payload;
    if (may_be_connect_ && Holds(json["schema"], schema) && Holds(json["payload"], payload)) {
      if (const FieldNode* node = root_.Child("payload"))
        ApplyConnectSchema(schema, payload, *node, row_);
    }
    sink(row_);
    return absl::OkStatus();
  }

  const FieldNode& root_;
  Row row_;
  bool may_be_connect_;
  JsonDocument document_;
};

}  // namespace

MadeReader MakeJsonReader(const ReaderPlan& plan) {
  return std::make_unique<JsonReader>(*plan.tree);
}

}  // namespace hindsight
