#include "lib/decode/json_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "lib/decode/framing.h"
#include "lib/decode/json_repair.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {

JsonDocument::JsonDocument() {
  // Sets the depth. If memory is short, the first parse says so.
  std::ignore = parser_.allocate(/*capacity=*/1024, kDeepestNesting + 1);
}

simdjson::error_code JsonDocument::ParseExactly(std::string_view text) {
  const size_t room = text.size() + simdjson::SIMDJSON_PADDING;
  if (padded_.size() < room) padded_.resize(room);
  text.copy(padded_.data(), text.size());  // GCC 12's ranges::copy goes byte by byte here.
  return parser_.parse(padded_.data(), text.size(), /*realloc_if_needed=*/false).get(root_);
}

absl::Status JsonDocument::Parse(std::string_view record) {
  record.remove_prefix(SchemaPrefixSize(record));
  simdjson::error_code error = ParseExactly(record);
  repaired_ = error != simdjson::SUCCESS;
  if (!repaired_) return absl::OkStatus();
  if (record.empty()) return absl::InvalidArgumentError("the record is empty");
  if (error != simdjson::DEPTH_ERROR) error = ParseExactly(RepairJson(record));
  if (error == simdjson::SUCCESS) return absl::OkStatus();
  if (error == simdjson::DEPTH_ERROR) return NestedTooDeeply();
  return absl::InvalidArgumentError(
      fmt::format("the record is not JSON: {}", simdjson::error_message(error)));
}

[[gnu::always_inline]] inline void JsonDocument::CollectAny(Json json, const FieldNode& node,
                                                            Row& row) const {
  using enum simdjson::dom::element_type;
  switch (json.type()) {
    case STRING: {
      const std::string_view text = json.get_string().value_unsafe();
      if (repaired_) return node.Set(row, row.Keep(RevealBytes(text)));
      return node.Set(row, Value::String(text));
    }
    case DOUBLE:
      return node.Set(row, Value::Real(json.get_double().value_unsafe()));
    case INT64:
      return node.Set(row, Value::Integer(json.get_int64().value_unsafe()));
    case UINT64:
      return node.Set(row, row.Unsigned(json.get_uint64().value_unsafe()));
    case BOOL:
      return node.Set(row, Value::Bool(json.get_bool().value_unsafe()));
    case NULL_VALUE:
      return node.Set(row, Value());
    case OBJECT:
    case ARRAY:
      return CollectNested(json, node, row);
  }
}

void JsonDocument::Collect(Json json, const FieldNode& node, Row& row) const {
  CollectAny(json, node, row);
}

void JsonDocument::CollectNested(Json json, const FieldNode& node, Row& row) const {
  if (json.is_object()) {
    node.Set(row, Value::Object());
    const simdjson::dom::object object = json.get_object().value_unsafe();
    for (const auto& [key, value] : object) {
      if (const FieldNode* child = node.Child(key)) CollectAny(value, *child, row);
    }
    return;
  }
  const simdjson::dom::array array = json.get_array().value_unsafe();
  node.Set(row, Value::Array(array.size()));
  size_t index = 0;
  for (auto item = array.begin(); item != array.end() && index < node.items_end(); ++item) {
    if (const FieldNode* child = node.Item(index++)) CollectAny(*item, *child, row);
  }
}

}  // namespace hindsight
