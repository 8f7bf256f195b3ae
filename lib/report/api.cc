#include "lib/report/api.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/text.h"
#include "lib/report/embedded.h"
#include "lib/report/openapi.h"
#include "lib/report/parts.h"
#include "lib/report/report_route.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

constexpr const char* kJsonType = "application/json";

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return 400;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kFailedPrecondition:
      return 422;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

ApiResponse JsonResponse(const TextSink& sink,
                         const std::function<absl::Status(JsonWriter&)>& members) {
  ApiResponse response{.content_type = kJsonType};
  const TextSink to_body = [&](std::string_view piece) { response.body.append(piece); };
  absl::Status status;
  JsonWriter json(sink ? sink : to_body);
  json.Object([&] { status = members(json); });
  if (status.ok()) return response;

  response = {.status = HttpStatusOf(status.code()), .content_type = kJsonType};
  JsonWriter failure(to_body);
  failure.Object([&] { failure.Field("error", ToStd(status.message())); });
  return response;
}

absl::Status CheckParameters(const Route& route, const Query& query) {
  for (const auto& [name, value] : query) {
    if (std::ranges::count(kViewParameters, name, &Parameter::name) == 0 &&
        std::ranges::count(route.parameters, name, &Parameter::name) == 0) {
      return absl::InvalidArgumentError(
          fmt::format("{} takes no parameter {}", route.path, DisplayName(name)));
    }
    if (query.count(name) > 1) return absl::InvalidArgumentError(name + " is given twice");
  }
  return absl::OkStatus();
}

absl::Status Answer(std::string_view path, const Query& query, const Snapshot* snapshot,
                    std::shared_ptr<Reading>* kept, JsonWriter& json) {
  if (path == "/api/v1/openapi.json") {
    WriteOpenApi(json);
    return absl::OkStatus();
  }
  const std::vector<const Route*> routes = Routes();
  const auto route = std::ranges::find(routes, path, &Route::path);
  if (route == routes.end()) return absl::NotFoundError("no such path; see /api/v1/openapi.json");
  RETURN_IF_ERROR(CheckParameters(**route, query));
  if (snapshot != nullptr && IsUntimed(*snapshot)) json.OmitTimes();
  if (snapshot != nullptr) return (*route)->answer(Request(query, *snapshot, kept), json);
  // The page polls this one, and should not fill its console with errors while it waits.
  if (*route == &kMonitorsRoute) return (*route)->answer(Request(query, Snapshot{kNever}), json);
  return absl::UnavailableError("catching up with the topics");
}

}  // namespace

ApiResponse HandleApi(std::string_view path, const Query& query, const Snapshot* snapshot,
                      const TextSink& sink, std::shared_ptr<Reading>* kept) {
  if (path == "/") {
    if (sink) sink(kPageHtml);
    return {200, "text/html; charset=utf-8", std::string(sink ? "" : kPageHtml)};
  }
  return JsonResponse(sink,
                      [&](JsonWriter& json) { return Answer(path, query, snapshot, kept, json); });
}

}  // namespace hindsight
