#include "lib/report/openapi.h"

#include <array>
#include <string>
#include <utility>

#include "lib/report/embedded.h"
#include "lib/report/parts.h"

namespace hindsight {
namespace {

constexpr auto kFailures = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"400", "A parameter is unknown, repeated or malformed."},
     {"404", "A filter names something that does not exist."},
     {"422", "The rows cannot answer this; the error says why."},
     {"503", "The daemon is catching up with its topics."}});

void WriteParameter(const Parameter& parameter, JsonWriter& json) {
  json.Object([&] {
    json.Field("name", parameter.name);
    json.Field("in", "query");
    json.Field("description", parameter.help);
    json.Object("schema", [&] { json.Field("type", parameter.number ? "number" : "string"); });
  });
}

void WriteResponse(std::string_view status, std::string_view description, std::string_view schema,
                   JsonWriter& json) {
  json.Object(status, [&] {
    json.Field("description", description);
    json.Object("content", [&] {
      json.Object("application/json", [&] {
        json.Object("schema",
                    [&] { json.Field("$ref", "#/components/schemas/" + std::string(schema)); });
      });
    });
  });
}

void WriteOperation(const Route& route, JsonWriter& json) {
  const std::string name(route.path.substr(route.path.rfind('/') + 1));
  json.Field("operationId", name);
  json.Field("summary", route.summary);
  json.Array("parameters", [&] {
    for (const Parameter& parameter : kViewParameters) WriteParameter(parameter, json);
    for (const Parameter& parameter : route.parameters) WriteParameter(parameter, json);
  });
  json.Object("responses", [&] {
    // An answer's schema is named after its path.
    WriteResponse("200", route.summary, name, json);
    for (const auto& [status, description] : kFailures) {
      WriteResponse(status, description, "Error", json);
    }
  });
}

}  // namespace

void WriteOpenApi(JsonWriter& json) {
  json.Field("openapi", "3.1.0");
  json.Object("info", [&] {
    json.Field("title", "hindsight");
    json.Field("version", "1");
  });
  json.Object("paths", [&] {
    for (const Route* route : Routes()) {
      json.Object(route->path, [&] { json.Object("get", [&] { WriteOperation(*route, json); }); });
    }
  });
  json.Object("components", [&] {
    json.Key("schemas");
    json.Raw(kSchemasJson);
  });
}

}  // namespace hindsight
