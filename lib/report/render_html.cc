// The page as one file: it carries the API's answers to what the page may ask.
#include <absl/strings/str_replace.h>

#include <array>

#include "lib/base/text.h"
#include "lib/report/api.h"
#include "lib/report/embedded.h"
#include "lib/report/render.h"
#include "lib/report/view.h"

namespace hindsight {
namespace {

constexpr std::string_view kAnswersMark = "<!-- answers -->";

// The paths that page/*.js asks for, by the filters that it gives them.
constexpr std::array kPathsByModel = {"triangle", "track-record"};
constexpr std::array kPathsByWindow = {"drift"};
constexpr std::array kPathsByBasis = {"curves", "prevalence"};

Query Plus(Query query, const Query& more) {
  query.insert(more.begin(), more.end());
  return query;
}

class AnswerSaver {
 public:
  AnswerSaver(const Snapshot& snapshot, const TextSink& sink) : snapshot_(snapshot), sink_(sink) {}

  absl::Status SaveAll() {
    Save("monitors", {});
    for (const auto& monitor : snapshot_.monitors) {
      ASSIGN_OR_RETURN(const auto reading, Reading::Of(monitor));
      for (const std::string& model : reading->models()) SaveModel(reading->settings(), model);
    }
    return status_;
  }

 private:
  void SaveModel(const MonitorSettings& settings, const std::string& model) {
    const Query of_model = {{"monitor", settings.name}, {"model", model}};
    for (const char* path : kPathsByModel) SaveEachClass(settings, path, of_model);
    SaveEachClass(settings, "by-date", Plus(of_model, {{"positives", "200"}}));
    for (const Window& window : settings.windows) {
      const Query of_window = Plus(of_model, {{"window", window.name}});
      Save("report", Plus(of_window, {{"slices", "false"}}));
      for (const char* path : kPathsByWindow) Save(path, of_window);
      // Slices of every model would make the file too large to send.
      const std::span<const FieldPath> slices =
          model == kActingName ? settings.slices : std::span<const FieldPath>();
      for (const FieldPath& slice : slices) {
        Save("report", Plus(of_window, {{"slice", slice}, {"sections", "false"}}));
      }
      for (const Basis basis : kBases) {
        const Query of_basis = Plus(of_window, {{"basis", std::string(Name(basis))}});
        for (const char* path : kPathsByBasis) SaveEachClass(settings, path, of_basis);
        const Query unsplit = Plus(of_basis, {{"split", "none"}});
        SaveEachClass(settings, "calibration", unsplit);
        for (const FieldPath& slice : slices) Save("slices", Plus(unsplit, {{"slice", slice}}));
      }
    }
  }

  void SaveEachClass(const MonitorSettings& settings, std::string_view path, const Query& query) {
    if (settings.classes.empty()) Save(path, query);
    for (const std::string& name : settings.classes) Save(path, Plus(query, {{"class", name}}));
  }

  // A line that says what was asked, then the answer, which is parsed only if it is wanted.
  void Save(std::string_view path, const Query& query) {
    const ApiResponse response = HandleApi("/api/v1/" + std::string(path), query, &snapshot_);
    if (response.status == 500) status_.Update(absl::InternalError(response.body));
    // In JSON a `<` can only be within a string, where its escape means the same and ends no
    // script.
    const TextSink escaped = [&](std::string_view text) {
      sink_(absl::StrReplaceAll(ToAbsl(text), {{"<", "\\u003c"}}));
    };
    sink_(R"(<script type="text/plain" class="answer">)");
    JsonWriter json(escaped);
    json.Object([&] {
      json.Field("path", path);
      json.Object("query", [&] {
        for (const auto& [name, value] : query) json.Field(name, value);
      });
    });
    sink_("\n");
    escaped(response.body);
    sink_("</script>\n");
  }

  const Snapshot& snapshot_;
  const TextSink& sink_;
  absl::Status status_;
};

}  // namespace

absl::Status WriteHtml(const Snapshot& snapshot, const TextSink& sink) {
  const size_t mark = kPageHtml.find(kAnswersMark);
  sink(kPageHtml.substr(0, mark));
  RETURN_IF_ERROR(AnswerSaver(snapshot, sink).SaveAll());
  sink(kPageHtml.substr(mark + kAnswersMark.size()));
  return absl::OkStatus();
}

}  // namespace hindsight
