#include "lib/report/views/json_fields.h"

#include "lib/report/writers/wording.h"

namespace hindsight {

void WriteCellFields(const std::optional<Cells>& cells, JsonWriter& json) {
  for (const auto& [name, cell] : kCellNames) {
    json.Field(name, cells ? std::optional((*cells).*cell) : std::nullopt);
  }
}

void WriteSpanFields(Span span, JsonWriter& json) {
  json.Field("from", span.from);
  json.Field("to", span.to);
}

void WriteTestFields(const ChiSquaredTest& test, JsonWriter& json) {
  json.Field("statistic", test.statistic);
  json.Field("degrees_of_freedom", test.degrees_of_freedom);
  json.Field("p", test.p);
}

void WriteSubject(const Reading& reading, const ViewKey& key, Span span, JsonWriter& json) {
  const MonitorSettings& settings = reading.settings();
  json.Field("monitor", settings.name);
  json.Field("model", key.selection.model);
  WriteSlice(key.selection, json);
  if (!settings.classes.empty()) json.Field("class", settings.classes[key.selection.class_index]);
  json.Field("window", key.window.name);
  json.Field("basis", Name(key.basis));
  WriteSpanFields(span, json);
}

void WriteSlice(const Selection& selection, JsonWriter& json) {
  json.Object("slice", [&] {
    if (selection.slice) json.Field(selection.slice->slice, selection.slice->value);
  });
}

void WriteMetrics(const View& view, JsonWriter& json) {
  json.Object("metrics", [&] {
    for (size_t i = 0; i < view.metrics.size(); ++i) {
      json.Field(view.metrics[i]->key, view.estimates[i]);
    }
  });
}

}  // namespace hindsight
