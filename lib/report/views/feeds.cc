#include "lib/report/views/feeds.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "lib/report/views/nowcasts.h"

namespace hindsight {
namespace {

std::optional<Duration> MaxQuiet(const MonitorSettings& settings, const std::string& source) {
  const auto found = std::ranges::find(settings.labels.sources, source, &LabelSource::name);
  return found == settings.labels.sources.end() ? std::nullopt : found->max_quiet;
}

absl::StatusOr<std::vector<FeedState>> JudgeFeeds(Reading& reading) {
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading));
  const History& history = nowcasts->history();
  const Time now = reading.monitor().as_of();
  std::vector<FeedState> feeds;
  for (const auto& [feed, rhythm] : nowcasts->rhythms()) {
    FeedState state = {.source = SourceName(reading, feed),
                       .side = reading.rules().SideName(feed.side),
                       .latest = std::min(rhythm.latest, history.source_latest.at(feed.source)),
                       .short_since = rhythm.falls_short ? rhythm.clock() : kNever,
                       .usual_quiet = rhythm.usual_quiet};
    const std::optional<Duration> max_quiet = MaxQuiet(reading.settings(), state.source);
    state.stalled = max_quiet ? now - state.latest > *max_quiet
                              : HasStalled(history, feed, rhythm, nowcasts->delays(), now);
    state.stalled |= rhythm.falls_short;
    feeds.push_back(std::move(state));
  }
  // With no rhythm to go by, a source gets longer than a monthly batch would take.
  const Duration patience = std::min(reading.settings().labels.horizon, 35 * kDay);
  const Time since = history.Established();
  for (const std::string& source : UnheardSources(reading)) {
    const Duration allowed = MaxQuiet(reading.settings(), source).value_or(patience);
    feeds.push_back(
        {.source = source, .side = "any", .stalled = since != kForever && now - since > allowed});
  }
  std::ranges::sort(feeds, {},
                    [](const FeedState& feed) { return std::tie(feed.source, feed.side); });
  return feeds;
}

}  // namespace

absl::StatusOr<std::vector<FeedState>*> FeedStates(Reading& reading) {
  return reading.Shared<std::vector<FeedState>>("", [&] { return JudgeFeeds(reading); });
}

std::string DescribeStall(const FeedState& feed) {
  if (feed.latest == kNever)
    return fmt::format("The source {} has never sent a label.", feed.source);
  if (feed.short_since != kNever) {
    return fmt::format(
        "The feed {} on the side {} has stalled: many of the labels due since {} have not come.",
        feed.source, feed.side, FormatTime(feed.short_since));
  }
  return fmt::format("The feed {} on the side {} has stalled: its latest label is from {}.",
                     feed.source, feed.side, FormatTime(feed.latest));
}

}  // namespace hindsight
