#include "lib/report/sections/maturation_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/base/text.h"
#include "lib/report/sections/delay_summary.h"
#include "lib/report/views/feeds.h"
#include "lib/report/views/nowcasts.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

constexpr Family kFeedAge{"hindsight_feed_age_seconds", "monitor, source, side",
                          "Time since the feed's latest label."};
constexpr Family kFeedStalled{"hindsight_feed_stalled", "monitor, source, side",
                              "1 while the feed is silent beyond its rhythm, or its max_quiet."};
constexpr Family kOpenCases{"hindsight_open_cases", "monitor, side",
                            "Rows within the horizon that have no outcome yet."};
constexpr Family kLabelDelay{"hindsight_label_delay_seconds", "monitor, source, side, class, share",
                             "The delay within which that share of such labels comes."};
constexpr Family kPositivesToCome{"hindsight_positives_to_come", "monitor, model, window, cell",
                                  "Positives whose labels are still due: tp or fn."};
constexpr std::array kMaturationFamilies = {&kFeedAge, &kFeedStalled, &kOpenCases, &kLabelDelay,
                                            &kPositivesToCome};

constexpr std::array kOpenCaseAges = {0 * kDay, kDay, 3 * kDay, 7 * kDay, 30 * kDay};

struct OpenCases {
  double rows = 0;
  std::array<double, kOpenCaseAges.size()> by_age{};
};

struct WindowProgress {
  std::string model;
  std::string window;
  GroupOutlook caught;
  GroupOutlook missed;
};

void WriteProgress(std::string_view key, const GroupOutlook& positives, JsonWriter& json) {
  json.Object(key, [&] {
    json.Field("come", positives.positives_come);
    json.Field("to_come", positives.positives.mean);
    json.Field("completeness",
               positives.positives_due / (positives.positives_due + positives.positives.mean));
  });
}

struct MaturationSection : Section {
  void WriteJson(JsonWriter& json) const override {
    json.Object("maturation", [&] {
      json.Field("ready_at", ready_at);
      json.Objects("feeds", feeds, [&](const FeedState& feed) {
        json.Field("source", feed.source);
        json.Field("side", feed.side);
        json.Field("latest", feed.latest);
        json.Field("age_seconds", AgeInSeconds(feed.latest, as_of));
        json.Field("usual_quiet_seconds", ToSeconds(feed.usual_quiet));
        json.Field("stalled", feed.stalled);
      });
      json.Objects("curves", curves, [&](const DelaySummary& curve) { curve.Write(json); });
      json.Objects("windows", windows, [&](const WindowProgress& progress) {
        json.Field("model", progress.model);
        json.Field("window", progress.window);
        WriteProgress("caught", progress.caught, json);
        WriteProgress("missed", progress.missed, json);
      });
      json.Objects("open_cases", open_cases,
                   [&](const auto& side) { WriteOpenCases(side.first, side.second, json); });
    });
  }

  static void WriteOpenCases(const std::string& side, const OpenCases& cases, JsonWriter& json) {
    json.Field("side", side);
    json.Field("rows", cases.rows);
    json.Array("ages", [&] {
      for (size_t i = 0; i < kOpenCaseAges.size(); ++i) {
        json.Object([&] {
          json.Field("from_days", kOpenCaseAges[i] / kDay);
          json.Field("rows", cases.by_age[i]);
        });
      }
    });
  }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    const std::string_view monitor = labels.front();
    for (const FeedState& feed : feeds) {
      out.Add(kFeedAge, {monitor, feed.source, feed.side}, AgeInSeconds(feed.latest, as_of));
      out.Add(kFeedStalled, {monitor, feed.source, feed.side}, feed.stalled ? 1 : 0);
    }
    for (const auto& [side, cases] : open_cases) out.Add(kOpenCases, {monitor, side}, cases.rows);
    for (const DelaySummary& curve : curves) {
      if (curve.model != kActingName || curve.audited) continue;
      for (const auto& [share, delay] : {std::pair{"0.5", curve.median}, {"0.9", curve.p90}}) {
        out.Add(kLabelDelay, {monitor, curve.source, curve.side, curve.label, share},
                ToSeconds(delay));
      }
    }
    for (const WindowProgress& one : windows) {
      out.Add(kPositivesToCome, {monitor, one.model, one.window, "tp"}, one.caught.positives.mean);
      out.Add(kPositivesToCome, {monitor, one.model, one.window, "fn"}, one.missed.positives.mean);
    }
  }

  std::string Text() const override {
    std::vector<std::string> delays;
    for (const DelaySummary& curve : curves) {
      if (curve.model != kActingName || curve.label != "positive" || curve.audited) continue;
      delays.push_back(fmt::format("{} on {} {} (90% in {})", curve.source, curve.side,
                                   Roughly(curve.median), Roughly(curve.p90)));
    }
    if (delays.empty() || as_of < ready_at) return {};
    return fmt::format("Median delay of positives: {}\n", fmt::join(delays, "; "));
  }

  Time as_of;
  Time ready_at;
  std::vector<FeedState> feeds;
  std::vector<DelaySummary> curves;
  std::vector<WindowProgress> windows;
  std::map<std::string, OpenCases> open_cases;  // By side.
};

std::map<std::string, OpenCases> CountOpenCases(const Reading& reading, const History& history) {
  const Time now = reading.monitor().as_of();
  const size_t first = history.CohortFrom(reading.monitor().DueBefore());
  std::map<std::string, OpenCases> by_side;
  for (const auto& [group, rows] : history.groups) {
    if (rows.silence_is_negative) continue;
    OpenCases& cases = by_side[reading.rules().SideName(group.side)];
    for (size_t i = first; i < history.cohorts.size(); ++i) {
      const auto older = std::ranges::upper_bound(kOpenCaseAges, now - history.cohorts[i].to);
      cases.rows += rows.silent[i];
      cases.by_age[older - kOpenCaseAges.begin() - 1] += rows.silent[i];
    }
  }
  return by_side;
}

absl::Status AddWindows(const MonitorReport& report, Nowcasts& nowcasts, const std::string& model,
                        std::vector<WindowProgress>& windows) {
  const Reading& reading = *report.reading;
  const MonitorSettings& settings = reading.settings();
  if (!settings.estimate || !settings.classes.empty() || !nowcasts.why_not().empty()) {
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const SeriesNowcast* series, nowcasts.Series({.model = model}));
  for (const Window& window : settings.windows) {
    if (!report.scope.HasWindow(window)) continue;
    const Outlook& outlook = *series->Find(reading.monitor().Fresh(window));
    windows.push_back({model, window.name, Total(outlook, true), Total(outlook, false)});
  }
  return absl::OkStatus();
}

void WarnOfShortHorizon(const Reading& reading, std::span<const DelaySummary> curves,
                        std::vector<std::string>& warnings) {
  constexpr double kShareThatMatters = 0.02;
  constexpr double kLeastLabels = 5;
  const std::string horizon = FormatDuration(reading.settings().labels.horizon);
  double slow_positives = 0;
  for (const DelaySummary& curve : curves) {
    if (curve.model != kActingName || curve.label == "negative") continue;
    if (curve.p90 > reading.settings().labels.horizon / 10) slow_positives += curve.labels;
    const double share = curve.share_in_last_tenth;
    if (share < kShareThatMatters || share * curve.labels < kLeastLabels) continue;
    warnings.push_back(fmt::format(
        "The horizon of {} may be too short: {:.0f}% of the {} labels from {} on the side {} come "
        "in its last tenth.",
        horizon, 100 * share, curve.label, curve.source, curve.side));
  }
  // Late labels are of the slow kind, so quick ones must not dilute them.
  const StreamCounts& labels = reading.monitor().ledger().labels;
  const double in_time = slow_positives > 0 ? slow_positives : labels.read - labels.late;
  if (labels.late >= kLeastLabels && labels.late >= kShareThatMatters * in_time) {
    warnings.push_back(fmt::format("The horizon of {} may be too short: {} labels came after it.",
                                   horizon, Grouped(labels.late)));
  }
}

}  // namespace

absl::Status AddMaturation(MonitorReport& report) {
  Reading& reading = *report.reading;
  ASSIGN_OR_RETURN(Nowcasts* const nowcasts, Nowcasts::Of(reading));
  ASSIGN_OR_RETURN(const std::vector<FeedState>* feeds, FeedStates(reading));
  const auto section = std::make_shared<MaturationSection>();
  section->as_of = reading.monitor().as_of();
  section->ready_at = ReadyAt(nowcasts->history(), reading.settings().labels.horizon);
  section->feeds = *feeds;
  section->open_cases = CountOpenCases(reading, nowcasts->history());
  for (const std::string& model : reading.models()) {
    if (!report.scope.HasModel(model)) continue;
    RETURN_IF_ERROR(SummariseDelays(reading, model, section->curves));
    RETURN_IF_ERROR(AddWindows(report, *nowcasts, model, section->windows));
  }
  for (const FeedState& feed : *feeds) {
    if (feed.stalled) report.warnings.push_back(DescribeStall(feed));
  }
  WarnOfShortHorizon(reading, section->curves, report.warnings);
  report.sections.push_back(section);
  return absl::OkStatus();
}

Families MaturationFamilies() { return kMaturationFamilies; }

}  // namespace hindsight
