#include "lib/report/sections/track_record_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/report/views/nowcasts.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

constexpr std::string_view kCheckLabels = "monitor, window, basis, figure";
constexpr Family kBacktestError{
    "hindsight_backtest_error", kCheckLabels,
    "Mean absolute error of past figures, now mature: recall, or misses as a share of the truth."};
constexpr Family kBacktestCoverage{"hindsight_backtest_coverage", kCheckLabels,
                                   "Share of past intervals that held what came true."};
constexpr Family kBacktestTrials{"hindsight_backtest_trials", "monitor, window",
                                 "Past figures behind the error and the coverage."};
constexpr std::array kTrackRecordFamilies = {&kBacktestError, &kBacktestCoverage, &kBacktestTrials};

struct CheckLine {
  std::string_view figure;
  std::string_view basis;
  EstimateAccuracy accuracy;
};

struct WindowCheck {
  std::string window;
  TrackRecord record;
  int trials = 0;
  bool shows_recall = false;
  std::vector<CheckLine> lines;
};

// Trials count labelled positives, which make the recall only where no side needs correcting.
bool LabelsMakeRecall(const Reading& reading) {
  const LabelSettings& labels = reading.settings().labels;
  return reading.rules().thin().none() && labels.audit.empty() && labels.assume.empty() &&
         !labels.reported_share;
}

std::vector<WindowCheck> ChecksOf(const Reading& reading, std::span<const TrackRecord> records) {
  std::vector<WindowCheck> checks;
  for (const Window& window : reading.settings().windows) {
    const auto record = std::ranges::find(records, window.length, &TrackRecord::window);
    if (record == records.end()) continue;
    const Scorecard card = Score(*record);
    WindowCheck check = {window.name, *record, card.trials, LabelsMakeRecall(reading)};
    if (card.trials > 0 && check.shows_recall) {
      check.lines = {{"recall", "estimated", card.recall},
                     {"recall", "observed", card.naive_recall}};
    }
    if (card.trials > 0) {
      check.lines.push_back({"misses", "estimated", card.misses});
      check.lines.push_back({"misses", "observed", card.naive_misses});
    }
    checks.push_back(std::move(check));
  }
  return checks;
}

void WriteTrial(const PastEstimate& trial, bool with_recall, JsonWriter& json) {
  const auto figure = [&](std::string_view name, const Estimate& estimated,
                          std::optional<double> observed, std::optional<double> truth) {
    json.Object(name, [&] {
      json.Field("estimated", estimated);
      json.Field("observed", observed);
      json.Field("truth", trial.mature ? truth : std::nullopt);
    });
  };
  json.Field("as_of", trial.as_of);
  if (with_recall) figure("recall", trial.Recall(), trial.NaiveRecall(), trial.TrueRecall());
  figure("misses", trial.Misses(), trial.missed.positives_come, trial.missed_now);
}

void WriteChecks(std::span<const WindowCheck> checks, bool with_history, JsonWriter& json) {
  json.Objects("track_record", checks, [&](const WindowCheck& check) {
    json.Field("window", check.window);
    json.Field("trials", check.trials);
    json.Field("widening", check.record.widening);
    json.Objects("accuracy", check.lines, [&](const CheckLine& line) {
      json.Field("figure", line.figure);
      json.Field("basis", line.basis);
      json.Field("error", line.accuracy.error);
      json.Field("bias", line.accuracy.bias);
      json.Field("coverage", line.accuracy.coverage);
    });
    if (!with_history) return;
    json.Objects("history", check.record.trials,
                 [&](const PastEstimate& trial) { WriteTrial(trial, check.shows_recall, json); });
  });
}

class TrackRecordSection : public Section {
 public:
  explicit TrackRecordSection(std::vector<WindowCheck> checks) : checks_(std::move(checks)) {}

  void WriteJson(JsonWriter& json) const override { WriteChecks(checks_, false, json); }

  void Export(const Exposition::Values& labels, Exposition& out) const override {
    for (const WindowCheck& check : checks_) {
      out.Add(kBacktestTrials, {labels.front(), check.window}, check.trials);
      for (const CheckLine& line : check.lines) {
        const Exposition::Values values = {labels.front(), check.window, line.basis, line.figure};
        out.Add(kBacktestError, values, line.accuracy.error);
        out.Add(kBacktestCoverage, values, line.accuracy.coverage);
      }
    }
  }

 private:
  std::vector<WindowCheck> checks_;
};

std::string AccuracyTable(std::span<const WindowCheck> checks) {
  std::vector<std::vector<std::string>> lines = {
      {"window", "days tried", "figure", "basis", "mean error", "bias", "interval held"}};
  for (const WindowCheck& check : checks) {
    for (const auto& [figure, basis, accuracy] : check.lines) {
      const bool count = figure == "misses";
      lines.push_back({check.window, std::to_string(check.trials), std::string(figure),
                       std::string(basis),
                       count ? fmt::format("{:.1f}%", 100 * accuracy.error)
                             : fmt::format("{:.3f}", accuracy.error),
                       count ? fmt::format("{:+.1f}%", 100 * accuracy.bias)
                             : fmt::format("{:+.3f}", accuracy.bias),
                       fmt::format("{:.0f}%", 100 * accuracy.coverage)});
    }
  }
  return Columns(lines);
}

std::string SampleOfTrials(const WindowCheck& check) {
  constexpr int kMostLines = 12;
  std::vector<std::vector<std::string>> lines = {{"as of", "observed", "estimated", "came true"}};
  const int step = (check.trials + kMostLines - 1) / kMostLines;
  int place = 0;
  for (const PastEstimate& trial : check.record.trials) {
    if (!trial.mature || !trial.NaiveRecall() || (check.trials - ++place) % step != 0) continue;
    const std::string day = FormatDay(trial.as_of);
    if (check.shows_recall) {
      lines.push_back(
          {day, Figure(*trial.NaiveRecall()), Figure(trial.Recall()), Figure(*trial.TrueRecall())});
    } else {
      lines.push_back({day, Grouped(trial.missed.positives_come), Figure(trial.Misses()),
                       Grouped(trial.missed_now)});
    }
  }
  return fmt::format("{} over {}, on some of those days:\n{}",
                     check.shows_recall ? "Recall" : "Reported misses", Printable(check.window),
                     Columns(lines));
}

absl::Status WhyNoTrials(const Reading& reading, const Nowcasts& nowcasts) {
  const Duration horizon = reading.settings().labels.horizon;
  const Time ready = ReadyAt(nowcasts.history(), horizon);
  if (ready != kForever && reading.monitor().as_of() < ready + horizon) {
    return absl::FailedPreconditionError(
        fmt::format("a backtest takes one horizon to learn the delay and another for an estimate "
                    "to come true: it needs events up to {}",
                    FormatTime(ready + horizon)));
  }
  return absl::FailedPreconditionError(
      nowcasts.why_not().empty() ? "no window of a day or more had enough missed positives due"
                                 : nowcasts.why_not());
}

absl::Status AnswerTrackRecord(const Request& request, JsonWriter& json) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Reading> reading, request.Monitor());
  ASSIGN_OR_RETURN(const ViewKey key, request.Key(*reading));
  ASSIGN_OR_RETURN(Nowcasts* const nowcasts, Nowcasts::Of(*reading, key.selection.class_index));
  std::vector<WindowCheck> checks = ChecksOf(*reading, nowcasts->records());
  if (request.Text("window")) {
    std::erase_if(checks,
                  [&](const WindowCheck& check) { return check.window != key.window.name; });
  }
  WriteChecks(checks, true, json);
  return absl::OkStatus();
}

}  // namespace

absl::Status AddTrackRecord(MonitorReport& report) {
  Reading& reading = *report.reading;
  if (!reading.settings().estimate || !reading.settings().classes.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(Nowcasts* const nowcasts, Nowcasts::Of(reading));
  report.sections.push_back(
      std::make_shared<TrackRecordSection>(ChecksOf(reading, nowcasts->records())));
  return absl::OkStatus();
}

Families TrackRecordFamilies() { return kTrackRecordFamilies; }

const Route kTrackRecordRoute = {
    "/api/v1/track-record",
    "What the estimate of the acting model said on past days, beside what came true.",
    AnswerTrackRecord};

absl::Status WriteBacktest(Reading& reading, size_t class_index, std::string_view format,
                           const TextSink& sink) {
  ASSIGN_OR_RETURN(const Nowcasts* nowcasts, Nowcasts::Of(reading, class_index));
  const std::vector<WindowCheck> checks =
      ChecksOf(reading, nowcasts->Backtest({.every = kDay, .most = 730}));
  if (std::ranges::none_of(checks, &WindowCheck::trials)) return WhyNoTrials(reading, *nowcasts);
  if (format == "json") {
    JsonWriter json(sink);
    json.Object([&] {
      json.Field("as_of", reading.monitor().as_of());
      json.Field("monitor", reading.settings().name);
      WriteChecks(checks, true, json);
    });
    return absl::OkStatus();
  }
  const WindowCheck& longest = *std::ranges::max_element(checks, {}, [](const WindowCheck& check) {
    return std::pair(check.trials > 0, check.record.window);
  });
  sink(fmt::format(
      "{}: what each past midnight would have shown, from the labels known by then,\n"
      "against what came true. `observed` counts the labels so far.\n\n{}\n{}",
      Printable(reading.settings().name), AccuracyTable(checks), SampleOfTrials(longest)));
  return absl::OkStatus();
}

}  // namespace hindsight
