#include <fmt/core.h>

#include <map>
#include <memory>

#include "daemon/cli/command.h"
#include "daemon/demo/write_simulated.h"
#include "daemon/host/clocks.h"
#include "lib/base/parse_time.h"

namespace hindsight {
namespace {

// Times of incidents are in days before the end.
struct SimulateOptions {
  SimulatedOutput output;
  std::string end;
  bool demo = false;
  int64_t seed = 1;
  double days = 180;
  double per_day = 2000;
  double fraud_share = 0.05;
  std::string delay = "lognormal";
  double median_delay = 18;
  double horizon = 90;
  double batch_every = 0;
  double retrain_every = 0;
  double delay_factor = 0.7;
  bool weekly_rhythm = false;
  bool one_label_topic = false;
  std::optional<double> challenger, new_pattern, feature_shift, stall, wave, delay_change,
      traffic_doubles;
};

absl::Status CheckSimulateRanges(const SimulateOptions& options) {
  constexpr double kMostDays = 3650;
  const std::tuple<std::string_view, double, double, double> ranges[] = {
      {"days", options.days, 0, kMostDays},
      {"per-day", options.per_day, 0.01, 1e9},
      {"fraud-share", options.fraud_share, 1e-6, 0.5},
      {"median-delay", options.median_delay, 0.001, kMostDays},
      {"horizon", options.horizon, 0.001, kMostDays},
      {"batch-every", options.batch_every, 0, kMostDays},
      {"retrain-every", options.retrain_every, 0, kMostDays},
      {"delay-factor", options.delay_factor, 0.01, 100},
      {"challenger", options.challenger.value_or(0), -kMostDays, kMostDays},
      {"new-pattern", options.new_pattern.value_or(0), -kMostDays, kMostDays},
      {"feature-shift", options.feature_shift.value_or(0), -kMostDays, kMostDays},
      {"stall", options.stall.value_or(0), -kMostDays, kMostDays},
      {"wave", options.wave.value_or(0), -kMostDays, kMostDays},
      {"delay-change", options.delay_change.value_or(0), -kMostDays, kMostDays},
      {"traffic-doubles", options.traffic_doubles.value_or(0), -kMostDays, kMostDays}};
  for (const auto& [flag, value, least, most] : ranges) {
    if (value >= least && value <= most) continue;
    return absl::InvalidArgumentError(fmt::format("--{} must be from {} to {}", flag, least, most));
  }
  return absl::OkStatus();
}

Scenario ScenarioOf(const SimulateOptions& options, Time end) {
  if (options.demo) {
    Scenario scenario = DemoScenario(end);
    scenario.seed = options.seed;
    return scenario;
  }
  const auto days = [](double count) { return std::chrono::round<Duration>(count * kDay); };
  const auto ago = [&](std::optional<double> count) {
    return count ? end - days(*count) : kForever;
  };
  const std::map<std::string, DelayShape> shapes = {{"lognormal", DelayShape::kLognormal},
                                                    {"weibull", DelayShape::kWeibull},
                                                    {"two-humped", DelayShape::kTwoHumped}};
  return {.seed = static_cast<uint64_t>(options.seed),
          .start = ago(options.days),
          .payments_per_day = options.per_day,
          .fraud_share = options.fraud_share,
          .weekly_rhythm = options.weekly_rhythm,
          .challenger_from = ago(options.challenger),
          .retrain_every = days(options.retrain_every),
          .delay_shape = shapes.at(options.delay),
          .median_delay = days(options.median_delay),
          .batch_every = days(options.batch_every),
          .horizon = days(options.horizon),
          .one_label_topic = options.one_label_topic,
          .new_pattern = ago(options.new_pattern),
          .feature_shift = ago(options.feature_shift),
          .stall = ago(options.stall),
          .wave = ago(options.wave),
          .delay_change = ago(options.delay_change),
          .delay_factor = options.delay_factor,
          .traffic_doubles = ago(options.traffic_doubles)};
}

absl::StatusOr<Time> SimulationEnd(const std::string& text) {
  if (text.empty()) return Floor(WallTime(), kDay);
  if (const std::optional<Time> time = ParseTime(text)) return *time;
  return absl::InvalidArgumentError("--end must be a time such as 2026-06-30T00:00:00Z");
}

absl::Status RunSimulate(const SimulateOptions& options) {
  const SimulatedOutput& output = options.output;
  if (output.live && output.brokers.empty())
    return absl::InvalidArgumentError("--live needs --brokers");
  if (!output.brokers.empty() && output.format == "csv")
    return absl::InvalidArgumentError("--format csv is for files");
  RETURN_IF_ERROR(CheckSimulateRanges(options));
  ASSIGN_OR_RETURN(const Time end, SimulationEnd(options.end));
  return WriteSimulated(ScenarioOf(options, end), end, options.output);
}

}  // namespace

Command SimulateCommand() {
  const auto options = std::make_shared<SimulateOptions>();
  SimulateOptions& o = *options;
  return {
      "simulate",
      "Write a seeded card-fraud stream, with its config and its truth",
      {{"--out", "Folder for the events, config.yaml and truth.csv", &o.output.folder},
       {"--brokers", "Send the events to Kafka, in place of files", &o.output.brokers},
       {"--live", "With --brokers: go on in real time until stopped", &o.output.live},
       {"--format", "Of the event files", &o.output.format, false, {"jsonl", "csv"}},
       {"--seed", "The same seed and flags give the same stream", &o.seed},
       {"--end", "When the stream ends (default: the last midnight UTC)", &o.end},
       {"--demo", "The stream of `hindsight demo`, in place of all the flags below", &o.demo},
       {"--days", "Length of the stream", &o.days},
       {"--per-day", "Payments a day", &o.per_day},
       {"--fraud-share", "Share of payments that are fraud", &o.fraud_share},
       {"--weekly-rhythm", "Halve the traffic at weekends", &o.weekly_rhythm},
       {"--delay", "Chargeback delays", &o.delay, false, {"lognormal", "weibull", "two-humped"}},
       {"--median-delay", "Of chargebacks, in days", &o.median_delay},
       {"--batch-every", "Days between batches of chargebacks; 0 for no batches", &o.batch_every},
       {"--horizon", "Of the config, in days", &o.horizon},
       {"--one-label-topic", "Mix reviews and chargebacks in one source", &o.one_label_topic},
       {"--retrain-every", "Days between versions of the acting model", &o.retrain_every},
       {"--challenger", "Days before the end that a second model starts", &o.challenger},
       {"--new-pattern", "Days before the end that recall falls by 0.25", &o.new_pattern},
       {"--feature-shift", "Days before the end that amounts and channels shift", &o.feature_shift},
       {"--stall", "Days before the end that chargebacks stop", &o.stall},
       {"--wave", "Days before the end that ten days of 2.5 times the fraud start", &o.wave},
       {"--traffic-doubles", "Days before the end that traffic doubles", &o.traffic_doubles},
       {"--delay-change", "Days before the end that delays change", &o.delay_change},
       {"--delay-factor", "What that change multiplies delays by", &o.delay_factor}},
      [options] { return RunSimulate(*options); }};
}

}  // namespace hindsight
