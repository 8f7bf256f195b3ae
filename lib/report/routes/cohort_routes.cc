#include "lib/report/routes/cohort_routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/report/views/nowcasts.h"

namespace hindsight {
namespace {

constexpr int kMostCohortDays = 400;
constexpr std::array kDaysParameter = {
    Parameter{"days",
              "How many days back to go; by default the horizon and 30 more, or the most where the "
              "only window is `all`.",
              true}};
constexpr std::array kByDateParameters = {
    kDaysParameter[0],
    Parameter{"positives", "Joins days, a week at most, to hold about this many positives.", true}};

// Oldest first; the last ends at the clock.
absl::StatusOr<std::vector<Span>> DaysAskedFor(const Request& request, const Reading& reading) {
  ASSIGN_OR_RETURN(const std::optional<double> asked, request.Number("days"));
  if (asked && (*asked < 1 || *asked > kMostCohortDays)) {
    return absl::InvalidArgumentError(fmt::format("days must be from 1 to {}", kMostCohortDays));
  }
  const bool has_finite_window =
      LongestWindow(reading.settings(), /*finite=*/true).length.has_value();
  const int64_t usual =
      !has_finite_window
          ? kMostCohortDays
          : std::min<int64_t>(reading.settings().labels.horizon / kDay + 30, kMostCohortDays);
  const int64_t count = asked ? static_cast<int64_t>(*asked) : usual;
  const Time now = reading.monitor().as_of();
  const Time first = std::max(now - Duration(1) - (count - 1) * kDay,
                              reading.monitor().ledger().predictions.earliest);
  std::vector<Span> days;
  for (Time day = Floor(first, kDay); day < now; day += kDay) {
    days.push_back({day, std::min(day + kDay, now)});
  }
  return days;
}

void WriteCohort(const History& history, const LabelKind& kind, Span day, Time until,
                 JsonWriter& json) {
  const size_t first = history.CohortFrom(day.from);
  const size_t end = history.CohortFrom(day.to);
  double rows = 0;
  for (const auto& [group, of_group] : history.groups) {
    for (size_t i = first; group.Gets(kind) && i < end; ++i) rows += of_group.rows[i];
  }
  json.Field("day", day.from);
  json.Field("rows", rows);
  const std::vector<const Triangle*> triangles = history.Triangles(kind);
  json.Array("labels", [&] {
    for (Time start = day.from; start < until; start += kDay) {
      double labels = 0;
      for (const Triangle* triangle : triangles) {
        for (size_t i = first; i < end; ++i) labels += (*triangle)[i].Before(start + kDay);
      }
      json.Value(labels);
    }
  });
}

absl::Status AnswerTriangle(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Reading> reading, request.Monitor());
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  ASSIGN_OR_RETURN(const std::vector<Span> days, DaysAskedFor(request, *reading));
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(*reading, key.selection.class_index));
  ASSIGN_OR_RETURN(const History history, nowcasts->HistoryOf(key.selection, days));
  const Duration horizon = reading->settings().labels.horizon;
  json.Objects("triangles", nowcasts->delays(), [&](const auto& entry) {
    const LabelKind& kind = entry.first;
    json.Field("source", SourceName(*reading, kind.feed));
    json.Field("side", reading->rules().SideName(kind.feed.side));
    json.Field("class", kind.outcome == Outcome::kPositive ? "positive" : "negative");
    json.Field("audited", kind.audited);
    json.Objects("cohorts", days, [&](Span day) {
      WriteCohort(history, kind, day, std::min(day.to + horizon, reading->monitor().as_of()), json);
    });
  });
  return absl::OkStatus();
}

absl::StatusOr<int> DaysToJoin(const Request& request, const Reading& reading,
                               const Selection& selection, std::span<const Span> days) {
  ASSIGN_OR_RETURN(const std::optional<double> wanted, request.Number("positives"));
  if (!wanted || days.empty()) return 1;
  double positives = 1;
  const auto count = [&](Span, const Tally& tally) {
    tally.sums.VisitRows([&](Stratum stratum, double rows) {
      if (stratum.outcome == Outcome::kPositive) positives += rows;
    });
  };
  RETURN_IF_ERROR(reading.monitor().Visit(selection, {days.front().from, days.back().to}, count));
  // A short history still needs some ten points.
  const double step = days.size() * std::min(*wanted / positives, 0.1);
  return static_cast<int>(std::clamp(std::ceil(step), 1.0, 7.0));
}

// Runs of `step` days, counted from `due` so that none is only partly mature.
std::vector<Span> JoinDays(std::span<const Span> days, int step, Time due) {
  std::vector<Span> runs;
  for (const Span& day : days) {
    if (runs.empty() || (day.from - due) / kDay % step == 0) runs.push_back(day);
    runs.back().to = day.to;
  }
  return runs;
}

absl::Status WriteDay(Reading& reading, ViewKey key, Span day, JsonWriter& json) {
  const std::array metrics = {FindMetric("recall"), FindMetric("precision")};
  const bool mature = day.to + reading.settings().labels.horizon <= reading.monitor().as_of();
  json.Field("day", day.from);
  json.Field("mature", mature);
  for (const Basis basis : {Basis::kObserved, Basis::kEstimated}) {
    if (basis == Basis::kEstimated && !reading.settings().estimate) continue;
    key.basis = mature && basis == Basis::kEstimated ? Basis::kMature : basis;
    ASSIGN_OR_RETURN(const Draft draft, DraftView(reading, key, day, metrics));
    const View& view = draft.view;
    if (basis == Basis::kObserved) json.Field("rows", view.rows);
    if (basis == Basis::kEstimated) json.Field("completeness", view.completeness);
    json.Object(Name(basis), [&] {
      for (size_t i = 0; i < metrics.size(); ++i) json.Field(metrics[i]->key, view.estimates[i]);
    });
  }
  return absl::OkStatus();
}

absl::Status AnswerByDate(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Reading> reading, request.Monitor());
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  ASSIGN_OR_RETURN(std::vector<Span> days, DaysAskedFor(request, *reading));
  ASSIGN_OR_RETURN(const int step, DaysToJoin(request, *reading, key.selection, days));
  days = JoinDays(days, step, reading->monitor().DueBefore());
  json.Field("step", step);
  // One nowcast for all the days, which their views then find.
  ASSIGN_OR_RETURN(Nowcasts* const nowcasts, Nowcasts::Of(*reading, key.selection.class_index));
  if (nowcasts->why_not().empty()) RETURN_IF_ERROR(nowcasts->Series(key.selection, days).status());
  absl::Status status;
  json.Objects("days", days, [&](Span day) { status.Update(WriteDay(*reading, key, day, json)); });
  return status;
}

}  // namespace

const Route kTriangleRoute = {
    "/api/v1/triangle",
    "For each feed and class, each day's labels by the end of that day and of each later one.",
    AnswerTriangle, kDaysParameter};

const Route kByDateRoute = {"/api/v1/by-date",
                            "Recall and precision, observed and estimated, by day of prediction.",
                            AnswerByDate, kByDateParameters};

}  // namespace hindsight
