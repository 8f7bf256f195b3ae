#include "lib/report/sections/delay_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "lib/base/text.h"
#include "lib/report/views/nowcasts.h"

namespace hindsight {
namespace {

void DescribeShape(const DelayCurve& curve, Duration horizon, DelaySummary& summary) {
  constexpr int kPoints = 30;
  const auto quantile = [&](double share) { return std::min(curve.Quantile(share), horizon); };
  summary.median = quantile(0.5);
  summary.p90 = quantile(0.9);
  summary.p95 = quantile(0.95);
  summary.share_in_last_tenth = 1 - curve.Within(horizon * 9 / 10);
  const Duration end = std::min(3 * summary.p95, horizon);
  for (int point = 0; point <= kPoints; ++point) {
    const Duration delay = end * point / kPoints;
    summary.points.emplace_back(delay, curve.Within(delay));
  }
}

std::string ClassName(const MonitorSettings& settings, size_t class_index, Outcome outcome) {
  if (!settings.classes.empty()) return settings.classes[class_index];
  return outcome == Outcome::kPositive ? "positive" : "negative";
}

absl::Status SummariseClass(Reading& reading, const Selection& selection,
                            std::vector<DelaySummary>& curves) {
  constexpr std::array kOrigins = {"own", "borrowed", "stated"};
  const MonitorSettings& settings = reading.settings();
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading, selection.class_index));
  ASSIGN_OR_RETURN(const History own, nowcasts->HistoryOf(selection));
  for (const auto& [kind, delay] : nowcasts->DelaysOf(selection, own)) {
    if (!settings.classes.empty() && kind.outcome != Outcome::kPositive) continue;
    const bool monitors = delay.origin != KindDelay::Origin::kOwn || selection.model == kActingName;
    const History& history = monitors ? nowcasts->history() : own;
    DelaySummary summary = {.model = selection.model,
                            .source = SourceName(reading, kind.feed),
                            .side = reading.rules().SideName(kind.feed.side),
                            .label = ClassName(settings, selection.class_index, kind.outcome),
                            .audited = kind.audited,
                            .origin = kOrigins[static_cast<size_t>(delay.origin)],
                            .labels = history.LabelsBefore(kind, kForever)};
    const Duration horizon = settings.labels.horizon;
    DescribeShape(CurveOfArrivals(history, kind, delay, horizon), horizon, summary);
    curves.push_back(std::move(summary));
  }
  return absl::OkStatus();
}

}  // namespace

void DelaySummary::Write(JsonWriter& json) const {
  json.Field("model", model);
  json.Field("source", source);
  json.Field("side", side);
  json.Field("class", label);
  json.Field("audited", audited);
  json.Field("origin", origin);
  json.Field("labels", labels);
  json.Field("median_seconds", ToSeconds(median));
  json.Field("p90_seconds", ToSeconds(p90));
  json.Field("p95_seconds", ToSeconds(p95));
  json.Array("points", [&] {
    for (const auto& [delay, share] : points) json.Value(std::array{ToSeconds(delay), share});
  });
}

absl::Status SummariseDelays(Reading& reading, const std::string& model,
                             std::vector<DelaySummary>& curves) {
  const size_t first = curves.size();
  for (size_t index = 0; index < std::max<size_t>(reading.settings().classes.size(), 1); ++index) {
    RETURN_IF_ERROR(SummariseClass(reading, {.model = model, .class_index = index}, curves));
  }
  std::ranges::sort(std::span(curves).subspan(first), {}, [](const DelaySummary& curve) {
    return std::tie(curve.source, curve.side, curve.label, curve.audited);
  });
  return absl::OkStatus();
}

std::string Roughly(Duration span) {
  for (const auto& [unit, name] :
       {std::pair{kDay, "days"}, {kHour, "hours"}, {kMinute, "minutes"}}) {
    if (span >= 2 * unit) return fmt::format("{:.0f} {}", ToSeconds(span) / ToSeconds(unit), name);
  }
  return fmt::format("{:.0f} seconds", ToSeconds(span));
}

}  // namespace hindsight
