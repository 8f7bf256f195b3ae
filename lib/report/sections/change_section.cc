#include "lib/report/sections/change_section.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "lib/base/text.h"
#include "lib/drift/daily_counts.h"
#include "lib/report/views/nowcasts.h"

namespace hindsight {
namespace {

constexpr Family kChangeAge{
    "hindsight_change_age_seconds", "monitor, model, signal, direction",
    "Time since the onset of the latest change in flag_rate or missed_positives."};
constexpr Family kChangeCount{"hindsight_changes", "monitor, model, signal",
                              "Changes found in the last 180 days."};

// The text report leaves out older changes.
constexpr Duration kNewsworthyChange = 30 * kDay;

struct WatchedRate {
  std::string model;
  std::string_view signal;
  std::vector<RateChange> changes;
};

std::string_view DirectionOf(const RateChange& change) {
  return change.after > change.before ? "up" : "down";
}

class ChangeSection : public Section {
 public:
  ChangeSection(std::vector<WatchedRate> rates, Time as_of)
      : rates_(std::move(rates)), as_of_(as_of) {}

  void WriteJson(JsonWriter& json) const override {
    json.Array("changes", [&] {
      for (const WatchedRate& rate : rates_) {
        for (const RateChange& change : rate.changes)
          json.Object([&] { WriteChange(rate, change, json); });
      }
    });
  }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    for (const WatchedRate& rate : rates_) {
      out.Add(kChangeCount, {labels[0], rate.model, rate.signal}, rate.changes.size());
      if (rate.changes.empty() || !rate.changes.back().stands()) continue;
      const RateChange& latest = rate.changes.back();
      out.Add(kChangeAge, {labels[0], rate.model, rate.signal, DirectionOf(latest)},
              ToSeconds(as_of_ - latest.onset));
    }
  }

  std::string Text() const override {
    std::string text;
    for (const WatchedRate& rate : rates_) {
      if (rate.model != kActingName || rate.changes.empty()) continue;
      const RateChange& latest = rate.changes.back();
      if (!latest.stands() || as_of_ - latest.onset > kNewsworthyChange) continue;
      text += fmt::format("Change in {} from {}: {:.2f}% of rows, was {:.2f}%\n", rate.signal,
                          FormatDay(latest.onset), 100 * latest.after, 100 * latest.before);
    }
    return text;
  }

 private:
  static void WriteChange(const WatchedRate& rate, const RateChange& change, JsonWriter& json) {
    json.Field("model", rate.model);
    json.Field("signal", rate.signal);
    json.Field("direction", DirectionOf(change));
    json.Field("onset", change.onset);
    json.Field("evident_by", change.detected);
    json.Field("before", change.before);
    json.Field("after", change.after);
    json.Field("stands", change.stands());
  }

  std::vector<WatchedRate> rates_;
  Time as_of_;
};

}  // namespace

absl::Status AddChanges(MonitorReport& report) {
  const MonitorSnapshot& monitor = report.reading->monitor();
  const Duration every = monitor.settings().drift.false_alarm_every;
  std::vector<WatchedRate> rates;
  for (const std::string& model : report.reading->models()) {
    if (!report.scope.HasModel(model) || !monitor.settings().classes.empty()) continue;
    ASSIGN_OR_RETURN(const auto flagged, FlaggedByDay(monitor, model));
    rates.push_back({model, "flag_rate", DetectChanges(flagged, every)});
    if (model != kActingName) continue;
    ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(*report.reading));
    if (!nowcasts->why_not().empty()) continue;
    const auto missed = MissedByDay(nowcasts->history(), nowcasts->delays(), monitor.as_of());
    rates.push_back({model, "missed_positives", DetectChanges(missed, every)});
  }
  report.sections.push_back(std::make_shared<ChangeSection>(std::move(rates), monitor.as_of()));
  return absl::OkStatus();
}

Families ChangeFamilies() {
  static constexpr std::array kAll = {&kChangeAge, &kChangeCount};
  return kAll;
}

}  // namespace hindsight
