#include <array>

#include "lib/report/render.h"
#include "lib/report/report.h"
#include "lib/report/sections/caveats.h"
#include "lib/report/views/json_fields.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

void WriteStream(const StreamCounts& counts, EventKind kind, JsonWriter& json) {
  json.Field("read", counts.read);
  json.Field("duplicate", counts.duplicate);
  json.Field("rejected", counts.rejected_total());
  if (kind == EventKind::kLabel) {
    json.Field("ignored", counts.ignored);
    json.Field("late", counts.late);
    json.Field("unmatched", counts.unmatched);
  }
  json.Field("expired", counts.expired);
  json.Field("earliest", counts.earliest);
  json.Field("latest", counts.latest);
  if (counts.rejected.empty()) return;
  json.Object("rejected_by_reason", [&] {
    for (const auto& [reason, count] : counts.rejected) json.Field(Name(reason), count);
  });
  json.Objects("rejected_examples", counts.examples, [&](const RejectExample& example) {
    json.Field("reason", Name(example.reason));
    json.Field("where", PlaceOf(example));
    json.Field("detail", example.detail);
  });
}

void WriteLedger(const MonitorSnapshot& monitor, JsonWriter& json) {
  const Ledger& ledger = monitor.ledger();
  json.Object("predictions",
              [&] { WriteStream(ledger.predictions, EventKind::kPrediction, json); });
  json.Object("labels", [&] { WriteStream(ledger.labels, EventKind::kLabel, json); });
  json.Objects("sources", ledger.sources, [&](const SourceLedger& source) {
    json.Field("name", source.name);
    json.Field("latest", source.latest);
    json.Field("age_seconds", AgeInSeconds(source.latest, monitor.as_of()));
  });
  json.Objects("losses", ledger.losses, [&](const Loss& loss) {
    json.Field("stream", StreamName(loss.kind));
    json.Field("topic", loss.topic);
    json.Field("events", loss.events);
    json.Field("from", loss.from);
    json.Field("to", loss.to);
  });
  json.Objects("config_changes", ledger.changes, [&](const ConfigChange& change) {
    json.Field("key", change.key);
    json.Field("was", change.was);
    json.Field("complete_from", change.complete_from);
  });
}

void WriteRules(const MonitorSettings& settings, JsonWriter& json) {
  json.Field("flag_rule", FlagRule(settings));
  if (!settings.threshold_note.empty()) json.Field("threshold_note", settings.threshold_note);
  json.Field("horizon_seconds", ToSeconds(settings.labels.horizon));
  json.Field("population", settings.only_passed ? "passed" : "all");
  json.Object("objectives", [&] {
    for (const auto& entry : settings.objectives) {
      json.Object(entry.first, [&] {
        if (entry.second.at_least) json.Field("at_least", entry.second.at_least);
        if (entry.second.at_most) json.Field("at_most", entry.second.at_most);
      });
    }
  });
}

void WriteSides(const View& view, const LabelRules& rules, JsonWriter& json) {
  constexpr std::array kMethods = {"counted", "reweighted", "audit", "assumed", "unknown"};
  json.Objects("sides", view.sides, [&](const SideSummary& side) {
    json.Field("side", rules.SideName(side.side));
    json.Field("rows", side.count.rows);
    json.Field("with_outcome", side.count.with_outcome);
    json.Field("thin", side.thin);
    json.Field("method", kMethods[static_cast<size_t>(side.method)]);
    json.Field("effective_rows", side.effective_rows);
  });
}

void WriteView(const View& view, const Reading& reading, JsonWriter& json) {
  json.Field("model", view.key.selection.model);
  WriteSlice(view.key.selection, json);
  json.Field("window", view.key.window.name);
  json.Field("basis", Name(view.key.basis));
  if (view.span.from != kNever) json.Field("from", view.span.from);
  json.Field("to", view.span.to);
  json.Field("threshold", ThresholdInForce(reading.settings()));
  if (reading.settings().only_passed) json.Field("population", "passed");
  json.Field("completeness", view.completeness);
  json.Field("rows", view.rows);
  json.Field("unlabelled", view.unlabelled);
  json.Field("excluded", view.excluded);
  if (reading.settings().classes.empty()) WriteCellFields(view.cells, json);
  if (view.reported_only) json.Field("recall_of", "reported positives");
  WriteMetrics(view, json);
  if (!view.key.selection.slice) WriteSides(view, reading.rules(), json);
  if (!view.notes.empty()) json.Field("notes", view.notes);
  for (const auto& section : view.sections) section->WriteJson(json);
}

absl::Status WriteMonitor(const MonitorReport& report, JsonWriter& json) {
  const Reading& reading = *report.reading;
  json.Field("name", reading.settings().name);
  json.Field("warnings", report.warnings);
  WriteRules(reading.settings(), json);
  WriteLedger(reading.monitor(), json);
  absl::Status status;
  json.Array("views", [&] {
    status = VisitViews(
        report, [&](const View& view) { json.Object([&] { WriteView(view, reading, json); }); });
  });
  for (const auto& section : report.sections) section->WriteJson(json);
  return status;
}

}  // namespace

absl::Status WriteJson(const Report& report, JsonWriter& json) {
  absl::Status status;
  json.Field("as_of", report.snapshot.as_of);
  json.Array("monitors", [&] {
    status = report.VisitMonitors([&](const MonitorReport& monitor) {
      absl::Status written;
      json.Object([&] { written = WriteMonitor(monitor, json); });
      return written;
    });
  });
  return status;
}

}  // namespace hindsight
