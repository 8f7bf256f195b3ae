#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "lib/engine/snapshot.h"
#include "lib/report/json_writer.h"

namespace hindsight {

struct Report;
class Section;

inline constexpr auto kReportFormats =
    std::to_array<std::string_view>({"text", "json", "prometheus", "html", "csv"});

// By a monitor's place: what its text and JSON show that a snapshot does not hold.
using ExtraSections = std::map<size_t, std::shared_ptr<const Section>>;

// The whole report of a snapshot, in one of those formats.
absl::Status WriteReport(const Snapshot& snapshot, std::string_view format, const TextSink& sink,
                         const ExtraSections& extra = {});

// The members of the document's outermost object.
absl::Status WriteJson(const Report& report, JsonWriter& json);
absl::Status WriteCsv(const Report& report, const TextSink& sink);
absl::Status WriteHtml(const Snapshot& snapshot, const TextSink& sink);
std::string RenderText(const Report& report);

}  // namespace hindsight
