#include "lib/decode/avro_schema.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "lib/base/text.h"
#include "lib/decode/json_document.h"

namespace hindsight {
namespace {

std::optional<AvroType::Kind> AvroKindNamed(std::string_view name) {
  using enum AvroType::Kind;
  static constexpr std::pair<std::string_view, AvroType::Kind> kKinds[] = {
      {"null", kNull},     {"boolean", kBoolean}, {"int", kLong},    {"long", kLong},
      {"float", kFloat},   {"double", kDouble},   {"bytes", kBytes}, {"string", kString},
      {"fixed", kFixed},   {"enum", kEnum},       {"array", kArray}, {"map", kMap},
      {"record", kRecord}, {"error", kRecord}};
  for (const auto& [known, kind] : kKinds) {
    if (name == known) return kind;
  }
  return std::nullopt;
}

// As the specification asks, a logical type that does not suit its base type is ignored.
AvroType::Logical LogicalTypeOf(Json json, const AvroType& type) {
  using enum AvroType::Kind;
  using enum AvroType::Logical;
  const std::string_view name = StringOr(json["logicalType"]);
  const std::string_view connect_name = StringOr(json["connect.name"]);
  if (type.kind == kLong) {
    if (name == "date" || connect_name == "io.debezium.time.Date") return kDays;
    if (name.ends_with("timestamp-millis")) return kMillis;
    if (name.ends_with("timestamp-micros")) return kMicros;
    if (name.ends_with("timestamp-nanos")) return kNanos;
  }
  if (name == "decimal" && (type.kind == kBytes || type.kind == kFixed)) return kDecimal;
  if (name == "uuid" && type.kind == kFixed && type.size == 16) return kUuid;
  const bool has_own_scale = connect_name == "io.debezium.data.VariableScaleDecimal" &&
                             type.fields.size() == 2 && type.fields[0].type->kind == kLong &&
                             type.fields[1].type->kind == kBytes;
  return has_own_scale ? kDecimal : kNone;
}

std::vector<std::string> StringsIn(simdjson::simdjson_result<Json> json) {
  std::vector<std::string> strings;
  if (simdjson::dom::array array; Holds(json, array)) {
    for (const auto item : array) strings.emplace_back(StringOr(Json(item)));
  }
  return strings;
}

class AvroCompiler {
 public:
  explicit AvroCompiler(AvroSchema& schema) : schema_(schema) {}

  // `space` is the namespace of the enclosing definition.
  absl::StatusOr<const AvroType*> Compile(simdjson::simdjson_result<Json> result,
                                          std::string_view space) {
    Json json;
    if (!Holds(result, json)) return absl::InvalidArgumentError("a type is missing");
    if (simdjson::dom::array branches; Holds(result, branches)) {
      AvroType& type = schema_.types.emplace_back(AvroType{AvroType::Kind::kUnion});
      for (const Json branch : branches) {
        ASSIGN_OR_RETURN(const AvroType* member, Compile(Json(branch), space));
        if (member->kind == type.kind) return absl::InvalidArgumentError("a union holds a union");
        type.members.push_back(member);
      }
      return &type;
    }
    const std::string_view name = StringOr(json.is_string() ? result : json["type"]);
    if (name.empty()) return Compile(json["type"], space);
    const std::optional<AvroType::Kind> kind = AvroKindNamed(name);
    if (!kind || (json.is_string() && *kind > AvroType::Kind::kString)) return Named(name, space);

    AvroType& type = schema_.types.emplace_back(AvroType{*kind});
    RETURN_IF_ERROR(Define(json, space, type));
    type.logical = LogicalTypeOf(json, type);
    if (!Holds(json["scale"], type.scale)) type.scale = 0;
    return &type;
  }

 private:
  static std::string FullName(std::string_view name, std::string_view space) {
    if (space.empty() || name.find('.') != std::string_view::npos) return std::string(name);
    return fmt::format("{}.{}", space, name);
  }

  absl::StatusOr<const AvroType*> Named(std::string_view name, std::string_view space) const {
    for (const std::string& full_name : {FullName(name, space), std::string(name)}) {
      if (const auto found = named_.find(full_name); found != named_.end()) return found->second;
    }
    return absl::InvalidArgumentError(fmt::format("the type {} is not defined", DisplayName(name)));
  }

  absl::Status Define(Json json, std::string_view space, AvroType& type) {
    using enum AvroType::Kind;
    if (type.kind == kArray || type.kind == kMap) {
      ASSIGN_OR_RETURN(type.members.emplace_back(),
                       Compile(json[type.kind == kArray ? "items" : "values"], space));
    }
    if (type.kind != kRecord && type.kind != kEnum && type.kind != kFixed) return absl::OkStatus();

    if (std::string_view own; Holds(json["namespace"], own)) space = own;
    const std::string name = FullName(StringOr(json["name"]), space);
    named_[name] = &type;
    type.symbols = StringsIn(json["symbols"]);
    if (type.kind == kFixed && !Holds(json["size"], type.size)) {
      return absl::InvalidArgumentError("a fixed has no size");
    }
    if (type.kind != kRecord) return absl::OkStatus();
    const size_t dot = name.rfind('.');
    return DefineFields(json, dot == std::string::npos ? "" : name.substr(0, dot), type);
  }

  absl::Status DefineFields(Json json, const std::string& space, AvroType& type) {
    simdjson::dom::array fields;
    if (!Holds(json["fields"], fields)) return absl::InvalidArgumentError("a record has no fields");
    for (const Json field : fields) {
      std::vector<std::string> names = StringsIn(field["aliases"]);
      names.emplace(names.begin(), StringOr(field["name"]));
      ASSIGN_OR_RETURN(const AvroType* field_type, Compile(field["type"], space));
      type.fields.push_back({std::move(names), field_type});
    }
    return absl::OkStatus();
  }

  AvroSchema& schema_;
  std::map<std::string, const AvroType*> named_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<AvroSchema>> AvroSchema::Compile(const Schema& schema,
                                                                const ReaderPlan& /*plan*/) {
  auto compiled = std::make_unique<AvroSchema>();
  AvroCompiler compiler(*compiled);
  JsonDocument document;
  for (const SchemaText& part : schema.parts) {
    if (!document.Parse(part.text).ok()) return absl::InvalidArgumentError("it is not JSON");
    ASSIGN_OR_RETURN(compiled->root, compiler.Compile(document.root(), ""));
  }
  if (compiled->root == nullptr) return absl::InvalidArgumentError("it is empty");
  return compiled;
}

}  // namespace hindsight
