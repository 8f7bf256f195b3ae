#include "lib/report/routes/trial.h"

#include <fmt/format.h>

#include "lib/base/parse_time.h"

namespace hindsight {
namespace {

struct RowsSoFar {
  double all = 0;
  double silent = 0;
};

absl::StatusOr<RowsSoFar> RowsWithin(Reading& reading, ViewKey key, Basis basis) {
  key.basis = basis;
  const std::optional<Span> span = SpanOf(reading, key);
  RowsSoFar rows;
  if (!span) return rows;
  RETURN_IF_ERROR(reading.monitor().Visit(key.selection, *span, [&](Span, const Tally& tally) {
    tally.sums.VisitRows([&](Stratum stratum, double count) {
      rows.all += count;
      if (stratum.outcome == Outcome::kNone) rows.silent += count;
    });
  }));
  return rows;
}

}  // namespace

absl::StatusOr<Trial> PlanTrial(const Request& request, Reading& reading, const ViewKey& key) {
  Trial trial{.key = key};
  ASSIGN_OR_RETURN(const RowsSoFar fresh, RowsWithin(reading, key, Basis::kObserved));
  ASSIGN_OR_RETURN(const RowsSoFar mature, RowsWithin(reading, key, Basis::kMature));
  if (!request.Text("basis")) {
    const bool needs_mature = fresh.silent > 0 && 2 * mature.all >= fresh.all;
    trial.key.basis = needs_mature ? Basis::kMature : Basis::kObserved;
  }
  ASSIGN_OR_RETURN(trial.span, RequireSpan(reading, trial.key));
  if (trial.key.basis == Basis::kObserved && fresh.silent > 0) {
    trial.warnings.emplace_back("Labels of these rows may still be due, which flatters recall.");
  }

  const std::optional<std::string> split = request.Text("split");
  if (split == "none") return trial;
  const std::optional<Time> at = split ? ParseTime(*split) : std::nullopt;
  if (split && !at) return absl::InvalidArgumentError("split must be a time, or none");
  ASSIGN_OR_RETURN(trial.periods, Divide(reading.monitor(), key.selection, trial.span, at));
  if (at && !trial.periods) {
    return absl::FailedPreconditionError(
        fmt::format("the window {} has no rows on one side of the split", key.window.name));
  }
  return trial;
}

}  // namespace hindsight
