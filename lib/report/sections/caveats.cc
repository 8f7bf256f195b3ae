#include "lib/report/sections/caveats.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/text.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

bool Touches(const ConfigChange& change, const View& view) {
  if (view.span.from >= change.complete_from || change.key.starts_with("features.")) return false;
  if (change.key.starts_with("windows.")) return change.key == "windows." + view.key.window.name;
  if (!change.key.starts_with("slices.")) return true;
  return view.key.selection.slice && change.key == "slices." + view.key.selection.slice->slice;
}

std::string Describe(const ConfigChange& change) {
  const std::string from = FormatTime(change.complete_from);
  if (change.was.empty()) return fmt::format("{} is complete only from {}.", change.key, from);
  return fmt::format("{} was {} until {}.", change.key, change.was, from);
}

std::string Describe(const Loss& loss) {
  if (loss.topic.empty()) {
    return fmt::format("Rows up to {} expired before all their labels were read.",
                       FormatTime(loss.to));
  }
  return fmt::format(
      "{} {} were lost from the topic {}{} before {}.",
      loss.events > 0 ? "Up to " + Grouped(loss.events) : "Some", StreamName(loss.kind), loss.topic,
      loss.from == kNever ? "" : " after " + FormatTime(loss.from) + " and", FormatTime(loss.to));
}

void WarnOfRejects(const StreamCounts& counts, std::string_view events,
                   std::vector<std::string>& warnings) {
  const int64_t rejected = counts.rejected_total();
  if (rejected == 0) return;
  std::string warning = fmt::format("{} of {} {} {} rejected.", Grouped(rejected),
                                    Grouped(counts.read), events, rejected == 1 ? "was" : "were");
  if (!counts.examples.empty()) {
    const RejectExample& first = counts.examples.front();
    const std::string place = PlaceOf(first);
    warning += fmt::format(" First: {}{}{}: {}", place, place.empty() ? "" : ": ",
                           Name(first.reason), first.detail);
  }
  warnings.push_back(std::move(warning));
}

void WarnOfStrayLabels(const Reading& reading, std::vector<std::string>& warnings) {
  const StreamCounts& labels = reading.monitor().ledger().labels;
  const int64_t distinct =
      labels.read - labels.duplicate - labels.rejected_total() - labels.ignored - labels.expired;
  if (labels.unmatched * 2 > distinct) {
    warnings.push_back(
        fmt::format("{} of {} labels match no prediction: check that both sides write ids alike.",
                    Grouped(labels.unmatched), Grouped(distinct)));
  }
}

void WarnOfThinSides(const LabelRules& rules, std::vector<std::string>& warnings) {
  for (uint16_t side = 0; side < kSideCount; ++side) {
    if (!rules.thin()[side] || rules.audited(side) || rules.assumed(side)) continue;
    warnings.push_back(fmt::format(
        "Few rows of the side {} ever get an outcome, so figures that need them are only bounds. "
        "Set labels.audit or labels.assume{}.",
        rules.SideName(side),
        side == kUnflaggedSide ? ", or labels.silence if no label means negative" : ""));
  }
}

}  // namespace

absl::Status NoteCaveats(Reading& reading, Draft& draft) {
  View& view = draft.view;
  const Ledger& ledger = reading.monitor().ledger();
  for (const Loss& loss : ledger.losses) {
    if (!loss.Touches(view.span.from, view.span.to, reading.settings().labels.horizon)) continue;
    view.notes.push_back(Describe(loss));
  }
  for (const ConfigChange& change : ledger.changes) {
    if (Touches(change, view)) view.notes.push_back(Describe(change));
  }
  const auto silenced = [&](const auto& entry) {
    const Stratum stratum = entry.second.stratum;
    return stratum.doubtful && stratum.outcome == Outcome::kNone &&
           reading.rules().SilenceIsNegative(stratum);
  };
  if (std::ranges::any_of(draft.rows->strata.columns, silenced)) {
    view.notes.emplace_back("Some rows' labels may be missing, so their silence is unknown.");
  }
  return absl::OkStatus();
}

absl::Status WarnOfInput(MonitorReport& report) {
  const Ledger& ledger = report.reading->monitor().ledger();
  WarnOfRejects(ledger.predictions, "predictions", report.warnings);
  WarnOfRejects(ledger.labels, "labels", report.warnings);
  if (!ledger.losses.empty()) report.warnings.push_back(Describe(ledger.losses.back()));
  WarnOfStrayLabels(*report.reading, report.warnings);
  WarnOfThinSides(report.reading->rules(), report.warnings);
  const auto no_acting = [](const View& view) {
    return view.key.selection.model == kActingName && view.key.basis == Basis::kObserved &&
           !view.cells;
  };
  if (std::ranges::any_of(report.views, no_acting)) {
    report.warnings.push_back(fmt::format("(acting) has no figures, as {}.", kActingUnknown));
  }
  return absl::OkStatus();
}

std::string PlaceOf(const RejectExample& example) {
  if (example.origin.empty()) return {};
  if (example.partition < 0) return fmt::format("{}:{}", example.origin, example.position);
  return fmt::format("{} partition {} offset {}", example.origin, example.partition,
                     example.position);
}

absl::Status WarnOfDirection(MonitorReport& report) {
  for (const std::string& model : report.reading->models()) {
    const auto backwards = [&](const View& view) {
      const Estimate* auc = view.Find("auc");
      return view.key.selection.model == model && auc != nullptr && auc->value && auc->upper &&
             *auc->upper < 0.5;
    };
    const auto view = std::ranges::find_if(report.views, backwards);
    if (view == report.views.end()) continue;
    report.warnings.push_back(fmt::format(
        "The AUC of {} is {:.3f} over {}, clearly under 0.5: `score.direction` is probably wrong.",
        model, *view->Find("auc")->value, view->key.window.name));
  }
  return absl::OkStatus();
}

}  // namespace hindsight
