// One screen a monitor: its longest window in full, then a line for each other window and model.
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "lib/base/text.h"
#include "lib/report/render.h"
#include "lib/report/report.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

using Lines = std::vector<std::vector<std::string>>;

constexpr std::array kShownMetrics = {
    "recall", "precision",         "fpr",   "f1",  "accuracy",
    "auc",    "average_precision", "brier", "ece", "value_recall"};
constexpr size_t kMostOtherLines = 8;

std::string PeriodOf(const View& view, const Ledger& ledger) {
  const Time from = view.span.from == kNever ? ledger.predictions.earliest : view.span.from;
  if (from >= view.span.to) return "until " + FormatTime(view.span.to);
  return fmt::format("{} to {}", FormatTime(Floor(from, kSecond)),
                     FormatTime(Floor(view.span.to + kSecond - Duration(1), kSecond)));
}

std::string EventLine(const StreamCounts& counts, std::string_view events) {
  std::string line = fmt::format("{} {}", Grouped(counts.read), events);
  std::vector<std::string> parts;
  for (const auto& [count, name] : {std::pair(counts.duplicate, "duplicate"),
                                    {counts.rejected_total(), "rejected"},
                                    {counts.ignored, "ignored"},
                                    {counts.late, "late"},
                                    {counts.unmatched, "unmatched"},
                                    {counts.expired, "expired"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", Grouped(count), name));
  }
  return parts.empty() ? line : fmt::format("{} ({})", line, fmt::join(parts, ", "));
}

class MonitorText {
 public:
  explicit MonitorText(const MonitorReport& report)
      : report_(report),
        settings_(report.reading->settings()),
        ledger_(report.reading->monitor().ledger()) {}

  std::string Render() {
    Line(fmt::format("{}: {}, {}", settings_.name, EventLine(ledger_.predictions, "predictions"),
                     EventLine(ledger_.labels, "labels")));
    for (const std::string& warning : report_.warnings) Line("! " + warning);
    if (const View* lead = Lead()) {
      Heading(*lead);
      Matrix(*lead);
      Metrics(*lead);
      Others(*lead);
    }
    Sections(report_.sections);
    return text_;
  }

 private:
  void Line(std::string_view line) { text_ += Printable(line) + "\n"; }
  void Table(const Lines& lines) { text_ += "\n" + Columns(lines); }

  void Sections(const std::vector<std::shared_ptr<const Section>>& sections) {
    std::string text;
    for (const auto& section : sections) text += section->Text();
    if (!text.empty()) Line("");
    for (const auto line : absl::StrSplit(text, '\n', absl::SkipEmpty())) Line(ToStd(line));
  }

  // The longest window of the first model that has figures.
  const View* Lead() const {
    const std::string& longest = LongestWindow(settings_, /*finite=*/false).name;
    const View* first = nullptr;
    for (const std::string& model : report_.reading->models()) {
      const View* view = report_.Find(model, longest, Basis::kObserved);
      if (view != nullptr && view->rows > 0) return view;
      if (first == nullptr) first = view;
    }
    return first;
  }

  const View* On(const View& view, Basis basis) const {
    return report_.Find(view.key.selection.model, view.key.window.name, basis);
  }

  void Heading(const View& lead) {
    const std::vector<ModelSeen> models = report_.reading->monitor().models();
    const bool untimed = IsUntimed(report_.reading->monitor());
    Lines lines = {{"Period", untimed ? "all rows, which carry no time"
                                      : fmt::format("{} (window {})", PeriodOf(lead, ledger_),
                                                    lead.key.window.name)},
                   {"Model", models.size() == 1 ? models[0].name : lead.key.selection.model},
                   {settings_.classes.empty() ? "Flagged" : "Predicted", FlagRule(settings_)}};
    if (ledger_.predictions.earliest < lead.span.from) {
      lines.insert(lines.begin() + 1,
                   {"", "Older predictions are left out; the window `all` has them."});
    }
    if (!settings_.threshold_note.empty()) lines.push_back({"", settings_.threshold_note});
    if (settings_.only_passed) lines.push_back({"Population", "only the rows that were passed"});
    Table(lines);
  }

  void Matrix(const View& lead) {
    if (const std::optional<Cells>& cells = lead.cells; cells && settings_.classes.empty()) {
      const size_t width = std::max<size_t>(Grouped(lead.rows).size(), 11);
      const auto right = [&](const std::string& text) {
        return fmt::format("{:>{}}", text, width);
      };
      Table({{"So far", right("flagged"), right("not flagged")},
             {"positive", right(Grouped(cells->tp)), right(Grouped(cells->fn))},
             {"negative", right(Grouped(cells->fp)), right(Grouped(cells->tn))}});
    }
    std::string line = fmt::format("  {} of {} rows have no outcome", Grouped(lead.unlabelled),
                                   Grouped(lead.rows));
    if (lead.excluded > 0) line += fmt::format("; {} are excluded", Grouped(lead.excluded));
    if (lead.completeness) {
      line += fmt::format("; {:.0f}% of the misses are due by now", 100 * *lead.completeness);
    }
    Line(line + ".");
  }

  // The bases of the lead window that have anything to show. Of the others, notes why.
  std::vector<const View*> ShownBases(const View& lead, std::vector<std::string>& notes) const {
    std::vector<const View*> views;
    for (const Basis basis : {Basis::kEstimated, Basis::kObserved, Basis::kMature}) {
      const View* view = On(lead, basis);
      if (view == nullptr) continue;
      const auto shows = [&](const char* key) { return Figure(*view->Find(key)) != "-"; };
      if (view == &lead || std::ranges::any_of(kShownMetrics, shows)) {
        views.push_back(view);
      } else {
        notes.push_back(fmt::format("{}: {}.", Name(basis), view->Find("recall")->reason));
      }
    }
    return views;
  }

  void Metrics(const View& lead) {
    std::vector<std::string> notes;
    const std::vector<const View*> views = ShownBases(lead, notes);
    Lines lines = {{"95% intervals"}};
    for (const View* view : views) lines[0].emplace_back(Name(view->key.basis));
    std::map<std::string, std::vector<std::string>> missing;  // By reason.
    for (const std::string key : kShownMetrics) {
      if (key == "value_recall" && settings_.predictions.amount.empty()) continue;
      if ((key == "brier" || key == "ece") && !settings_.score.probability) continue;
      lines.push_back({key});
      for (const View* view : views) {
        const Estimate& estimate = *view->Find(key);
        lines.back().push_back(Figure(estimate));
        if (estimate.value) continue;
        std::vector<std::string>& keys = missing[estimate.reason];
        if (keys.empty() || keys.back() != key) keys.push_back(key);
      }
    }
    Table(lines);
    for (const auto& [reason, keys] : missing) {
      notes.push_back(fmt::format("No {}: {}.", fmt::join(keys, ", "), reason));
    }
    Notes(views, std::move(notes));
    Sections(lead.sections);
  }

  void Notes(const std::vector<const View*>& views, std::vector<std::string> notes) {
    for (const View* view : views) {
      if (view->key.basis == Basis::kMature) {
        notes.push_back(fmt::format("mature covers {}.", PeriodOf(*view, ledger_)));
      }
      notes.insert(notes.end(), view->notes.begin(), view->notes.end());
    }
    if (std::ranges::all_of(views, &View::reported_only)) {
      notes.emplace_back(
          "Recall is that of reported positives: a miss nobody reports is not seen.");
    }
    std::set<std::string> said;
    for (const std::string& note : notes) {
      if (said.insert(note).second) Line("  " + note);
    }
  }

  void Others(const View& lead) {
    const bool one_model = report_.reading->monitor().models().size() <= 1;
    Lines lines = {{"Model", "window", "rows", "basis", "recall", "precision", "auc"}};
    // Where there are estimates, a young window's flattering recall is better left out.
    const View* estimated = On(lead, Basis::kEstimated);
    const bool estimates = estimated != nullptr && estimated->Find("recall")->value;
    size_t left_out = 0;
    for (const View& view : report_.views) {
      const bool same_model = view.key.selection.model == lead.key.selection.model;
      const bool same_window = view.key.window.name == lead.key.window.name;
      if (view.key.basis != Basis::kObserved || view.rows == 0 || same_model == same_window)
        continue;
      if (same_model ? view.rows == lead.rows : one_model) continue;
      if (lines.size() > kMostOtherLines) {
        ++left_out;
        continue;
      }
      const View& best = estimates ? *On(view, Basis::kEstimated) : view;
      const auto brief = [&](const char* key) { return Figure({.value = best.Find(key)->value}); };
      lines.push_back({view.key.selection.model, view.key.window.name, Grouped(view.rows),
                       std::string(Name(best.key.basis)), Figure(*best.Find("recall")),
                       brief("precision"), brief("auc")});
    }
    if (one_model) {
      for (auto& line : lines) line.erase(line.begin());
    }
    if (lines.size() > 1) Table(lines);
    if (left_out > 0) Line(fmt::format("  {} more in --format json.", left_out));
  }

  const MonitorReport& report_;
  const MonitorSettings& settings_;
  const Ledger& ledger_;
  std::string text_;
};

}  // namespace

absl::Status WriteText(const Report& report, const TextSink& sink) {
  std::string gap;
  return report.VisitMonitors([&](const MonitorReport& monitor) {
    sink(std::exchange(gap, "\n") + MonitorText(monitor).Render());
    return absl::OkStatus();
  });
}

}  // namespace hindsight
