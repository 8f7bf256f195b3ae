#include <csv.h>
#include <fmt/format.h>

#include <string>

#include "lib/report/render.h"
#include "lib/report/report.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

class CsvLine {
 public:
  // A spreadsheet would run text that starts like a formula, so an apostrophe goes before it.
  void Text(std::string_view text) {
    const bool formula = text.find_first_of("=+-@\t\r") == 0;
    const std::string cell = (formula ? "'" : "") + std::string(text);
    std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
    csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
    line_ += quoted + ",";
  }
  void Number(std::optional<double> value) { line_ += value ? fmt::format("{},", *value) : ","; }

  std::string Ended() const { return line_.substr(0, line_.size() - 1) + "\r\n"; }

 private:
  std::string line_;
};

std::string CsvHeader() {
  std::string header =
      "monitor,model,slice,value,window,basis,from,to,threshold,completeness,rows,unlabelled,"
      "excluded,tp,fp,fn,tn";
  for (const Metric& metric : Catalogue()) {
    header += fmt::format(",{0},{0}_lower,{0}_upper", metric.key);
  }
  return header + "\r\n";
}

std::string CsvOf(const View& view, const MonitorSnapshot& monitor) {
  const MonitorSettings& settings = monitor.settings();
  const auto time = [&](Time at) {
    return at == kNever || IsUntimed(monitor) ? "" : FormatTime(at);
  };
  const SliceValue slice = view.key.selection.slice.value_or(SliceValue{});
  CsvLine line;
  for (const std::string& text :
       {settings.name, view.key.selection.model, slice.slice, slice.value, view.key.window.name,
        std::string(Name(view.key.basis)), time(view.span.from), time(view.span.to)}) {
    line.Text(text);
  }
  line.Number(ThresholdInForce(settings));
  line.Number(view.completeness);
  for (const double count : {view.rows, view.unlabelled, view.excluded}) line.Number(count);
  for (const auto& [name, cell] : kCellNames) {
    line.Number(view.cells ? std::optional((*view.cells).*cell) : std::nullopt);
  }
  for (const Estimate& estimate : view.estimates) {
    for (const auto& part : {estimate.value, estimate.lower, estimate.upper}) line.Number(part);
  }
  return line.Ended();
}

}  // namespace

absl::Status WriteCsv(const Report& report, const TextSink& sink) {
  sink(CsvHeader());
  return report.VisitMonitors([&](const MonitorReport& monitor) {
    return VisitViews(monitor,
                      [&](const View& view) { sink(CsvOf(view, monitor.reading->monitor())); });
  });
}

}  // namespace hindsight
