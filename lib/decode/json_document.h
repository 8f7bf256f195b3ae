// One JSON record at a time, for the readers that are built on JSON. Costly to compile.
#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>

#include "lib/base/status.h"
#include "lib/decode/field_tree.h"
#include "lib/decode/value.h"

namespace hindsight {

using Json = simdjson::dom::element;

class JsonDocument {
 public:
  JsonDocument();

  // Passes over the Confluent prefix, if there is one: JSON needs no schema to be read.
  absl::Status Parse(std::string_view record);
  Json root() const { return root_; }

  // Puts in the row whatever `node` and those below it ask of `json`.
  void Collect(Json json, const FieldNode& node, Row& row) const;

 private:
  simdjson::error_code ParseExactly(std::string_view text);
  void CollectAny(Json json, const FieldNode& node, Row& row) const;  // Collect, inlined.
  void CollectNested(Json json, const FieldNode& node, Row& row) const;

  simdjson::dom::parser parser_;
  std::string padded_;
  Json root_;
  bool repaired_ = false;
};

// Empty unless `json` is a string.
inline std::string_view StringOr(simdjson::simdjson_result<Json> json) {
  std::string_view text;
  return json.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

// Whether `json` is there, and of the type that it is then put in.
template <typename T>
bool Holds(simdjson::simdjson_result<Json> json, T& value) {
  return json.get(value) == simdjson::SUCCESS;
}

}  // namespace hindsight
