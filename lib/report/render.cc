#include "lib/report/render.h"

#include "lib/report/report.h"
#include "lib/report/scrape.h"
#include "lib/report/writers/wording.h"

namespace hindsight {

absl::Status WriteReport(const Snapshot& snapshot, std::string_view format, const TextSink& sink,
                         const ExtraSections& extra) {
  if (format == "html") return WriteHtml(snapshot, sink);
  if (format == "prometheus") {
    ASSIGN_OR_RETURN(const Exposition fresh, ScrapeFresh(snapshot));
    ASSIGN_OR_RETURN(const Exposition rest, ScrapeRest(snapshot));
    sink(Exposition::Join({&fresh, &rest}));
    return absl::OkStatus();
  }
  const Report report{snapshot, {.sections = format != "csv"}, extra};
  if (format == "csv") return WriteCsv(report, sink);
  if (format == "text") return WriteText(report, sink);
  if (format != "json") return absl::InvalidArgumentError("unknown format " + std::string(format));
  absl::Status status;
  JsonWriter json(sink);
  if (IsUntimed(snapshot)) json.OmitTimes();
  json.Object([&] { status = WriteJson(report, json); });
  sink("\n");
  return status;
}

}  // namespace hindsight
