#pragma once

#include <array>
#include <string_view>

#include "lib/engine/snapshot.h"
#include "lib/report/report.h"
#include "lib/report/writers/json_writer.h"

namespace hindsight {

inline constexpr auto kReportFormats =
    std::to_array<std::string_view>({"text", "json", "prometheus", "html", "csv"});

// The whole report of a snapshot, in one of those formats.
absl::Status WriteReport(const Snapshot& snapshot, std::string_view format, const TextSink& sink,
                         const ExtraSections& extra = {});

// The members of the document's outermost object.
absl::Status WriteJson(const Report& report, JsonWriter& json);
absl::Status WriteCsv(const Report& report, const TextSink& sink);
absl::Status WriteHtml(const Snapshot& snapshot, const TextSink& sink);
absl::Status WriteText(const Report& report, const TextSink& sink);

}  // namespace hindsight
