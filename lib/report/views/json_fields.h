// What several parts write alike. Each function adds members to the open object.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/report/views/view.h"
#include "lib/report/writers/json_writer.h"
#include "lib/stats/distributions.h"

namespace hindsight {

// The object `key`: what `write(value)` adds, or else the reason that there is no value.
template <typename T>
void WriteOrExplain(JsonWriter& json, std::string_view key, const absl::StatusOr<T>& result,
                    const auto& write) {
  json.Object(key, [&] {
    if (result.ok()) return write(*result);
    json.Field("value", std::optional<double>());
    json.Field("reason", std::string(result.status().message()));
  });
}

void WriteCellFields(const std::optional<Cells>& cells, JsonWriter& json);
void WriteSpanFields(Span span, JsonWriter& json);
void WriteTestFields(const ChiSquaredTest& test, JsonWriter& json);

// Which rows an answer is about.
void WriteSubject(const Reading& reading, const ViewKey& key, Span span, JsonWriter& json);

void WriteSlice(const Selection& selection, JsonWriter& json);
void WriteMetrics(const View& view, JsonWriter& json);

}  // namespace hindsight
