#include "lib/report/multiclass_view.h"

#include <algorithm>

#include "lib/report/parts.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/views/weighed_rows.h"
#include "lib/report/writers/wording.h"
#include "lib/stats/multiclass.h"

namespace hindsight {
namespace {

constexpr size_t kMostExportedClasses = 25;  // Keeps a model within its budget of series.
constexpr size_t kMostPrintedClasses = 8;

constexpr std::string_view kClassLabels = "monitor, model, window, basis, class";
constexpr Family kClassPrecision{"hindsight_class_precision", kClassLabels,
                                 "Precision of one class against the rest, in the longest window."};
constexpr Family kClassRecall{"hindsight_class_recall", kClassLabels,
                              "Recall of one class against the rest, in the longest window."};

struct ClassSection final : Section {
  std::vector<std::string> names;
  std::vector<View> views;
  std::optional<MulticlassTable> table;
  std::string refusal;  // Why there is no table: some class has none.
  bool exported = false;

  void WriteJson(JsonWriter& json) const override {
    json.Field("matrix", table ? std::optional(table->matrix) : std::nullopt);
    json.Object("classes", [&] {
      for (size_t i = 0; i < names.size(); ++i)
        json.Object(names[i], [&] { Write(views[i], json); });
    });
  }

  static void Write(const View& view, JsonWriter& json) {
    WriteCellFields(view.cells, json);
    json.Field("completeness", view.completeness);
    WriteMetrics(view, json);
    for (const auto& section : view.sections) section->WriteJson(json);
  }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    for (size_t i = 0; exported && i < std::min(names.size(), kMostExportedClasses); ++i) {
      Exposition::Values of_class = labels;
      of_class.push_back(names[i]);
      out.Add(kClassPrecision, of_class, views[i].Find("precision")->value);
      out.Add(kClassRecall, of_class, views[i].Find("recall")->value);
    }
  }

  std::string Text() const override {
    if (!table || names.size() > kMostPrintedClasses) return {};
    std::vector<std::vector<std::string>> lines = {{"true \\ predicted"}};
    for (size_t i = 0; i < names.size(); ++i) {
      lines.front().push_back(names[i]);
      std::vector<std::string>& line = lines.emplace_back(1, names[i]);
      for (const double rows : table->matrix[i]) line.push_back(Grouped(rows));
      for (const char* key : {"recall", "precision"}) {
        line.push_back(Figure({.value = views[i].Find(key)->value}));
      }
    }
    lines.front().insert(lines.front().end(), {"recall", "precision"});
    return Columns(lines);
  }
};

// Adds a true class's row. On a corrected basis its misses go as the observed ones did.
void AddTrueClass(const Draft& draft, const LabelRules& rules, MulticlassTable& table) {
  const size_t own = draft.view.key.selection.class_index;
  const Cells& cells = draft.weighed->table.cells;
  std::vector<double>& row = table.matrix.emplace_back(rules.settings().classes.size());
  double misses = 0;
  for (const SparseCounts::Entry& entry : draft.rows->tally.predicted.entries()) {
    if (entry.key == own || entry.key >= row.size()) continue;
    if (!rules.InPopulation(Stratum::Of(entry.column))) continue;
    row[entry.key] += entry.count;
    misses += entry.count;
  }
  for (double& rows : row) {
    rows = misses > 0 ? rows * (cells.fn / misses) : cells.fn / (row.size() - 1);
  }
  row[own] = cells.tp;
}

// The loss of the true class's rows, hits and misses each scaled as the basis scales their number.
void AddTrueClassLoss(const Draft& draft, const LabelRules& rules, LossSums& sums) {
  const Cells& cells = draft.weighed->table.cells;
  for (const bool hit : {false, true}) {
    double rows = 0;
    LossSums own;
    for (const auto& [key, column] : draft.rows->strata.columns) {
      const Stratum s = column.stratum;
      if (s.weighted || s.outcome != Outcome::kPositive || s.flagged != hit) continue;
      if (!rules.InPopulation(s)) continue;
      rows += column.weight;
      own.Add(column.log_loss);
    }
    if (rows > 0) sums.Add(own, (hit ? cells.tp : cells.fn) / rows);
  }
}

// The whole view, from the first class's counts and the section's classes.
View JoinClasses(const ClassSection& section) {
  View view = section.views.front();
  view.sections.clear();
  view.cells.reset();
  std::vector<std::vector<Estimate>> by_class;
  for (const View& of_class : section.views) {
    by_class.push_back(of_class.estimates);
    view.completeness = std::min(view.completeness, of_class.completeness);
    for (const std::string& note : of_class.notes) {
      if (std::ranges::count(view.notes, note) == 0) view.notes.push_back(note);
    }
  }
  if (!section.table) {
    view.estimates.assign(view.metrics.size(), Estimate::Undefined(section.refusal));
    return view;
  }
  view.estimates = ComputeMulticlass(*section.table, view.metrics, by_class);
  view.cells.emplace();
  for (const View& of_class : section.views) *view.cells += *of_class.cells;
  return view;
}

}  // namespace

absl::StatusOr<View> BuildMulticlassView(Reading& reading, const ViewKey& key, Span span,
                                         std::span<const Metric* const> metrics) {
  const MonitorSettings& settings = reading.settings();
  auto section = std::make_shared<ClassSection>();
  section->names = settings.classes;
  section->exported = key.basis != Basis::kExpected &&
                      key.window.name == LongestWindow(settings, /*finite=*/true).name;
  section->table.emplace();
  for (ViewKey own = key; own.selection.class_index < settings.classes.size();
       ++own.selection.class_index) {
    ASSIGN_OR_RETURN(Draft draft, DraftView(reading, own, span, metrics));
    for (const ViewStep step : ViewSteps()) RETURN_IF_ERROR(step(reading, draft));
    if (!draft.weighed) {
      section->table.reset();
      section->refusal = draft.refusal;
    }
    if (section->table) {
      AddTrueClass(draft, reading.rules(), *section->table);
      AddTrueClassLoss(draft, reading.rules(), section->table->log_loss);
      section->table->weight =
          std::max(section->table->weight, Confusion::Of(WeighedOf(draft).table).all().weight);
    }
    section->views.push_back(std::move(draft.view));
  }
  View view = JoinClasses(*section);
  view.sections.push_back(std::move(section));
  return view;
}

Families ClassFamilies() {
  static constexpr std::array kFamilies = {&kClassPrecision, &kClassRecall};
  return kFamilies;
}

}  // namespace hindsight
