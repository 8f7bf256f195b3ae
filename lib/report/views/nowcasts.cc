#include "lib/report/views/nowcasts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/base/text.h"
#include "lib/maturity/lost_labels.h"
#include "lib/maturity/read_history.h"

namespace hindsight {
namespace {

// Beyond the horizon: the monitor's history also serves its track record.
constexpr Duration kMonitorHistory = 730 * kDay;
constexpr Duration kSeriesHistory = 180 * kDay;

std::vector<Span> WithFreshWindows(const Reading& reading, std::span<const Span> more) {
  std::vector<Span> spans(more.begin(), more.end());
  for (const Window& window : reading.settings().windows) {
    spans.push_back(reading.monitor().Fresh(window));
  }
  return spans;
}

absl::StatusOr<History> ReadBack(const Reading& reading, const Selection& selection, Duration back,
                                 std::span<const Span> spans) {
  std::vector<Time> cuts;
  for (const Span& span : spans) cuts.insert(cuts.end(), {span.from, span.to});
  const Time from = reading.monitor().as_of() - reading.settings().labels.horizon - back;
  return ReadHistory(reading.monitor(), reading.rules(), selection, from, cuts);
}

bool LabelsLackTimes(const History& history) {
  std::map<uint16_t, double> timed_less_untimed;
  for (const auto& [group, rows] : history.groups) {
    timed_less_untimed[group.side] -= rows.positives;
    for (const auto& [kind, triangle] : rows.labels) {
      if (kind.outcome != Outcome::kPositive) continue;
      for (const Arrivals& cohort : triangle) timed_less_untimed[group.side] += 2 * cohort.total();
    }
  }
  return std::ranges::any_of(timed_less_untimed, [](const auto& side) { return side.second < 0; });
}

std::string WhyNoNowcast(const History& history, const LabelSettings& settings, Time now) {
  if (LabelsLackTimes(history))
    return "labels have no time of their own, so their delay is unknown";
  const Time ready = ReadyAt(history, settings.horizon);
  if (ready == kForever) return "there are no rows with complete labels to learn the delay from";
  if (now >= ready || settings.delay) return {};
  return fmt::format("history is too short to show the delay until {}, or set labels.delay",
                     FormatTime(ready));
}

}  // namespace

const Outlook* SeriesNowcast::Find(Span span) const {
  const auto place = std::ranges::find(spans, span);
  return place == spans.end() ? nullptr : &outlooks[place - spans.begin()];
}

absl::StatusOr<Nowcasts*> Nowcasts::Of(Reading& reading, size_t class_index) {
  return reading.Shared<Nowcasts>(std::to_string(class_index), [&]() -> absl::StatusOr<Nowcasts> {
    const Selection acting = {.model = std::string(kActingName), .class_index = class_index};
    ASSIGN_OR_RETURN(History history,
                     ReadBack(reading, acting, kMonitorHistory, WithFreshWindows(reading, {})));
    return Nowcasts(reading, std::move(history));
  });
}

Nowcasts::Nowcasts(const Reading& reading, History history)
    : reading_(&reading), history_(std::move(history)) {
  const Time now = reading.monitor().as_of();
  const LabelSettings& settings = reading.settings().labels;
  rhythms_ = FindRhythms(history_, history_.Feeds(), settings.horizon, now);
  delays_ = FitDelays(history_, rhythms_, settings, now);
  why_not_ = WhyNoNowcast(history_, settings, now);
  if (why_not_.empty()) shapes_ = MakeNowcast(history_, delays_, {}, now).shapes;
  LookForLostMisses();
}

void Nowcasts::LookForLostMisses() {
  const LabelRules& rules = reading_->rules();
  const bool by_reports = rules.SilenceIsNegative(Stratum()) && !rules.audited(kUnflaggedSide) &&
                          !rules.assumed(kUnflaggedSide);
  if (!by_reports) return;
  const LabelSettings& settings = reading_->settings().labels;
  late_start_ = FindLateStart(history_);
  const std::vector<std::string> unheard = UnheardSources(*reading_);
  if (settings.sources.size() > 1 && !unheard.empty() &&
      std::ranges::none_of(delays_, &LabelKind::OfMisses, &Delays::value_type::first)) {
    unheard_source_ = unheard.front();
  }
  for (const auto& [kind, delay] : delays_) {
    // A feed that stopped before it had shown its delay may simply have had no more to say.
    if (!kind.OfMisses() || delay.latest < ReadyAt(history_, settings.horizon)) continue;
    if (HasStalled(history_, kind.feed, rhythms_.at(kind.feed), delays_,
                   reading_->monitor().as_of())) {
      held_back_from_ = std::min(held_back_from_, delay.latest - delay.longest().Quantile(0.99));
    }
  }
}

std::string Nowcasts::WhyMissesAreLost(Time from) const {
  if (!unheard_source_.empty()) {
    return fmt::format("the source {} has sent no label, and no other a missed positive",
                       unheard_source_);
  }
  if (!late_start_ || from >= *late_start_) return {};
  return fmt::format(
      "reports of missed positives begin only on {}: load the earlier ones, or set "
      "labels.complete_from",
      FormatDay(*late_start_));
}

absl::StatusOr<History> Nowcasts::HistoryOf(const Selection& selection,
                                            std::span<const Span> spans) const {
  return ReadBack(*reading_, selection, kSeriesHistory, spans);
}

Delays Nowcasts::DelaysOf(const Selection& selection, const History& history) const {
  if (selection.model == kActingName && !selection.slice) return delays_;
  return FitOrBorrowDelays(history, selection.slice.has_value(), delays_, rhythms_,
                           reading_->settings().labels.horizon, reading_->monitor().as_of());
}

absl::StatusOr<const SeriesNowcast*> Nowcasts::Series(const Selection& selection,
                                                      std::span<const Span> spans) {
  // More spans cut the cohorts finer, and a window's figures must not depend on what came before.
  const std::vector<Span> windows = WithFreshWindows(*reading_, {});
  const auto all_windows = [&](std::span<const Span> some) {
    return std::ranges::all_of(some,
                               [&](Span span) { return std::ranges::count(windows, span) > 0; });
  };
  if (last_ && last_->selection == selection && all_windows(spans) == all_windows(last_->spans) &&
      std::ranges::all_of(spans, [&](Span span) { return last_->Find(span) != nullptr; })) {
    return &*last_;
  }
  SeriesNowcast series = {.selection = selection, .spans = WithFreshWindows(*reading_, spans)};
  ASSIGN_OR_RETURN(const History history, HistoryOf(selection, series.spans));
  series.delays = DelaysOf(selection, history);
  series.outlooks = MakeNowcast(history, series.delays, series.spans, reading_->monitor().as_of(),
                                selection.slice ? &shapes_ : nullptr)
                        .outlooks;
  return &last_.emplace(std::move(series));
}

std::vector<TrackRecord> Nowcasts::Backtest(TrialPlan plan) const {
  std::set<Duration> lengths;
  for (const Window& window : reading_->settings().windows) {
    if (window.length >= kDay) lengths.insert(*window.length);
  }
  if (!why_not_.empty()) return {};
  const std::vector<Duration> windows(lengths.begin(), lengths.end());
  return CheckPastEstimates(history_, delays_, reading_->settings().labels, windows,
                            reading_->monitor().as_of(), plan);
}

const std::vector<TrackRecord>& Nowcasts::records() {
  if (!records_) records_ = Backtest({});
  return *records_;
}

double Nowcasts::Widening(Span span) {
  const TrackRecord* nearest = nullptr;
  for (const TrackRecord& record : records()) {
    if (record.trials.empty()) continue;
    if (nearest == nullptr || record.window <= span.to - span.from) nearest = &record;
  }
  return nearest == nullptr ? 0 : nearest->widening;
}

std::vector<std::string> UnheardSources(const Reading& reading) {
  std::vector<std::string> names;
  for (const SourceLedger& source : reading.monitor().ledger().sources) {
    const bool configured =
        std::ranges::count(reading.settings().labels.sources, source.name, &LabelSource::name) > 0;
    if (configured && source.latest == kNever) names.push_back(source.name);
  }
  return names;
}

std::string SourceName(const Reading& reading, const Feed& feed) {
  const std::vector<SourceLedger>& sources = reading.monitor().ledger().sources;
  return feed.source < sources.size() ? sources[feed.source].name : "default";
}

}  // namespace hindsight
