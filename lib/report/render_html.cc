// The page as one file: it carries the API's answers to what the page may ask.
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>

#include "lib/base/text.h"
#include "lib/report/api.h"
#include "lib/report/embedded.h"
#include "lib/report/render.h"
#include "lib/report/views/view.h"

namespace hindsight {
namespace {

constexpr std::string_view kAnswersMark = "<!-- answers -->";
// Once the answers are this large, no more is added of what a reader can do without.
constexpr size_t kRoomForAnswers = 8 << 20;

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
    std::vector<Subject> subjects;
    for (const auto& monitor : snapshot_.monitors) {
      ASSIGN_OR_RETURN(const auto reading, Reading::Of(monitor, &reading_));
      const MonitorSettings& settings = monitor->settings();
      for (const std::string& model : reading->models()) {
        const Query of_model = {{"monitor", settings.name}, {"model", model}};
        for (const char* path : kPathsByModel) SaveEachClass(settings, path, of_model);
        SaveByDate(settings, of_model);
        for (const Window& window : settings.windows) {
          const bool first = window.name == LongestWindow(settings, /*finite=*/true).name;
          subjects.push_back({monitor.get(), of_model, window.name, model == kActingName, first});
          SaveWindow(subjects.back());
        }
      }
    }
    std::ranges::stable_sort(subjects, std::greater(), [](const Subject& subject) {
      return std::pair(subject.opens_first, subject.acting);
    });
    for (const Subject& subject : subjects) {
      if (!subject.acting && has_room()) SaveSliceTables(subject);
      SaveSliceCharts(subject);
    }
    return status_;
  }

 private:
  // One window of one model.
  struct Subject {
    const MonitorSnapshot* monitor;
    Query of_model;
    std::string window;
    bool acting;
    bool opens_first;

    Query query() const { return Plus(of_model, {{"window", window}}); }
  };

  bool has_room() const { return size_ < kRoomForAnswers; }

  void SaveWindow(const Subject& subject) {
    Save("report", Plus(subject.query(), {{"slices", "false"}}));
    for (const char* path : kPathsByWindow) Save(path, subject.query());
    SaveCharts(subject.monitor->settings(), subject.query());
    if (subject.acting) SaveSliceTables(subject);
  }

  void SaveSliceTables(const Subject& subject) {
    for (const FieldPath& slice : subject.monitor->settings().slices) {
      const Query of_slice = Plus(subject.query(), {{"slice", slice}});
      Save("report", Plus(of_slice, {{"sections", "false"}}));
      for (const Basis basis : kBases)
        Save("slices", Plus(of_slice, {{"basis", std::string(Name(basis))}, {"split", "none"}}));
    }
  }

  void SaveSliceCharts(const Subject& subject) {
    const MonitorSettings& settings = subject.monitor->settings();
    for (const SliceValue& value : subject.monitor->slice_values()) {
      if (!has_room()) return;
      const Query of_value = {{"slice", value.slice}, {"value", value.value}};
      if (subject.opens_first) SaveByDate(settings, Plus(subject.of_model, of_value));
      SaveCharts(settings, Plus(subject.query(), of_value));
    }
  }

  void SaveByDate(const MonitorSettings& settings, const Query& of_rows) {
    SaveEachClass(settings, "by-date", Plus(of_rows, {{"positives", "200"}}));
  }

  void SaveCharts(const MonitorSettings& settings, const Query& of_rows) {
    for (const Basis basis : kBases) {
      const Query of_basis = Plus(of_rows, {{"basis", std::string(Name(basis))}});
      for (const char* path : kPathsByBasis) SaveEachClass(settings, path, of_basis);
      SaveEachClass(settings, "calibration", Plus(of_basis, {{"split", "none"}}));
    }
  }

  void SaveEachClass(const MonitorSettings& settings, std::string_view path, const Query& query) {
    if (settings.classes.empty()) Save(path, query);
    for (const std::string& name : settings.classes) Save(path, Plus(query, {{"class", name}}));
  }

  // A line that says what was asked, then the answer, which is parsed only if it is wanted.
  void Save(std::string_view path, const Query& query) {
    const ApiResponse response =
        HandleApi("/api/v1/" + std::string(path), query, &snapshot_, nullptr, &reading_);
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
    size_ += response.body.size();
    sink_("</script>\n");
  }

  const Snapshot& snapshot_;
  const TextSink& sink_;
  std::shared_ptr<Reading> reading_;
  absl::Status status_;
  size_t size_ = 0;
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
