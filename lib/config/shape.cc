// Shapes that hold other shapes.
#include "lib/config/shape.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "lib/base/text.h"
#include "lib/config/suggest.h"

namespace hindsight {
namespace {

using NodeKind = ConfigNode::Kind;

constexpr size_t kSchemaLineWidth = 72;

std::string Bracket(char open, const std::vector<std::string>& members, char close) {
  std::string line = fmt::format("{}{}{}", open, fmt::join(members, ", "), close);
  if (line.size() <= kSchemaLineWidth) return line;
  const std::string body = fmt::format("\n{}", fmt::join(members, ",\n"));
  return fmt::format("{}{}\n{}", open, absl::StrReplaceAll(body, {{"\n", "\n  "}}), close);
}

absl::Status RefuseUnknownKeys(const std::vector<ConfigKey>& keys, const ConfigNode& node) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const ConfigKey& key : keys) names.push_back(key.name);
  for (const ConfigNode& child : node.children) {
    if (std::ranges::count(names, child.key) > 0) continue;
    std::string elsewhere;
    for (const ConfigKey& key : keys) {
      if (std::ranges::count(key.shape.keys, child.key, &ConfigKey::name) == 0) continue;
      elsewhere +=
          fmt::format("{} '{}'", elsewhere.empty() ? ", or indent it under" : " or", key.name);
    }
    return child.Error(fmt::format("unknown key '{}'; the nearest valid key is '{}'{}",
                                   DisplayName(child.key), NearestWord(child.key, names),
                                   elsewhere));
  }
  return absl::OkStatus();
}

absl::Status ReadSection(const std::vector<ConfigKey>& keys, const ConfigNode& node) {
  if (node.kind != NodeKind::kMap && node.kind != NodeKind::kNull) {
    return node.Error(fmt::format("expected a map, with keys such as '{}'", keys.front().name));
  }
  RETURN_IF_ERROR(RefuseUnknownKeys(keys, node));
  for (const ConfigKey& key : keys) {
    if (const ConfigNode* child = node.Find(key.name)) RETURN_IF_ERROR(key.shape.read(*child));
  }
  for (const ConfigKey& key : keys) {
    if (key.required && node.Find(key.name) == nullptr) {
      return node.Error(
          fmt::format("'{}' is required ({}). {}", key.name, key.shape.form, key.help));
    }
  }
  return absl::OkStatus();
}

absl::Status ReadEach(const ConfigNode& node, size_t most, const Shape::Reader& add) {
  if (node.children.size() > most) return node.Error(fmt::format("at most {} are allowed", most));
  for (const ConfigNode& child : node.children) RETURN_IF_ERROR(add(child));
  return absl::OkStatus();
}

}  // namespace

std::string QuoteJson(std::string_view text) {
  return '"' + absl::StrReplaceAll(ToAbsl(text), {{"\\", "\\\\"}, {"\"", "\\\""}, {"\t", "\\t"}}) +
         '"';
}

std::string SchemaJson(const Shape::Schema& schema) {
  std::vector<std::string> members;
  members.reserve(schema.size());
  for (const auto& [keyword, json] : schema) members.push_back(QuoteJson(keyword) + ": " + json);
  return Bracket('{', members, '}');
}

absl::Status RefuseRepeats(const ConfigNode& list) {
  std::set<std::string_view> seen;
  for (const ConfigNode& item : list.children) {
    if (item.kind != NodeKind::kScalar || seen.insert(item.text).second) continue;
    return item.Error(fmt::format("'{}' is listed twice", DisplayName(item.written)));
  }
  return absl::OkStatus();
}

Shape Shape::Then(Reader step) && {
  read = [first = std::move(read), step = std::move(step)](const ConfigNode& node) {
    RETURN_IF_ERROR(first(node));
    return step(node);
  };
  return std::move(*this);
}

Shape SectionShape(std::vector<ConfigKey> keys) {
  Shape::Schema properties;
  std::vector<std::string> required;
  for (const ConfigKey& key : keys) {
    Shape::Schema schema = key.shape.schema;
    schema.emplace(schema.begin(), "description", QuoteJson(key.help));
    properties.emplace_back(key.name, SchemaJson(schema));
    if (key.required) required.push_back(QuoteJson(key.name));
  }
  Shape shape{.read = [keys](const ConfigNode& node) { return ReadSection(keys, node); },
              .form = "map"};
  shape.schema = {{"type", required.empty() ? R"(["object", "null"])" : R"("object")"},
                  {"additionalProperties", "false"},
                  {"properties", SchemaJson(properties)}};
  if (!required.empty()) shape.schema.emplace_back("required", Bracket('[', required, ']'));
  shape.keys = std::move(keys);
  return shape;
}

Shape EitherShape(std::vector<std::pair<NodeKind, Shape>> shapes) {
  std::vector<std::string> schemas;
  std::vector<std::string> forms;
  for (const auto& [kind, shape] : shapes) {
    schemas.push_back(SchemaJson(shape.schema));
    forms.push_back(shape.form);
  }
  Shape either{.form = fmt::format("{}", fmt::join(forms, ", or ")),
               .initial = shapes.front().second.initial,
               .schema = {{"anyOf", Bracket('[', schemas, ']')}}};
  either.read = [shapes = std::move(shapes)](const ConfigNode& node) {
    for (const auto& [kind, shape] : shapes) {
      if (kind == node.kind) return shape.read(node);
    }
    return shapes.front().second.read(node);
  };
  return either;
}

Shape ListShape(Shape item, size_t most, std::function<void()> clear, Shape::Reader add) {
  Shape list{.form = "list of " + item.form, .keys = std::move(item.keys), .to_keys = "[]"};
  list.schema = {{"type", R"(["array", "null"])"},
                 {"maxItems", std::to_string(most)},
                 {"items", SchemaJson(item.schema)}};
  const bool of_scalars = list.keys.empty();
  if (of_scalars) {
    list.schema = {
        {"anyOf", Bracket('[', {SchemaJson(list.schema), SchemaJson(item.schema)}, ']')}};
  }
  list.read = [most, of_scalars, clear = std::move(clear),
               add = std::move(add)](const ConfigNode& node) {
    clear();
    if (node.kind == NodeKind::kScalar && of_scalars) return add(node);
    if (node.kind == NodeKind::kMap || node.kind == NodeKind::kScalar) {
      return node.Expected("a list, in [] or with '- ' before each item");
    }
    return ReadEach(node, most, add);
  };
  return list;
}

Shape MapShape(Shape value, size_t most, std::function<void()> clear, Shape::Reader add) {
  Shape map{.form = "map of " + value.form, .keys = std::move(value.keys), .to_keys = ".NAME"};
  map.schema = {{"type", R"(["object", "null"])"},
                {"maxProperties", std::to_string(most)},
                {"additionalProperties", SchemaJson(value.schema)}};
  map.read = [most, clear = std::move(clear), add = std::move(add)](const ConfigNode& node) {
    if (node.kind != NodeKind::kMap && node.kind != NodeKind::kNull) {
      return node.Error("expected a map, such as {NAME: VALUE}");
    }
    for (const ConfigNode& child : node.children) {
      if (child.key.empty()) return child.Error("a name cannot be empty");
    }
    if (!node.children.empty()) clear();
    return ReadEach(node, most, add);
  };
  return map;
}

}  // namespace hindsight
