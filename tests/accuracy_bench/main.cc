// accuracy_bench RUNS [FIRST_SEED]: the nowcast of 30-day recall against the truth, as CSV.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "lib/maturity/track_record.h"
#include "tests/accuracy_bench/triangles.h"

namespace hindsight {
namespace {

using Shape = CountScenario::Shape;

constexpr CountScenario kScenarios[] = {
    {.name = "steady lognormal"},
    {.name = "steady wide lognormal", .spread = 0.9},
    {.name = "steady Weibull", .shape = Shape::kWeibull},
    {.name = "steady two-humped", .shape = Shape::kTwoHumped},
    {.name = "steady with 100 days of history", .days = 100},
    {.name = "steady with a year of history", .days = 365},
    {.name = "batches daily", .batch_days = 1},
    {.name = "batches on weekdays", .weekday_batches = true},
    {.name = "batches every 3.5 days", .batch_days = 3.5},
    {.name = "batches weekly", .batch_days = 7},
    {.name = "batches weekly beside a flow", .batch_days = 7, .batched_share = 0.7},
    {.name = "batches every 10 days", .batch_days = 10},
    {.name = "batches every 14 days", .batch_days = 14},
    {.name = "batches monthly", .monthly_batches = true},
    {.name = "fell 20 days ago", .fall = 20},
    {.name = "fell 20 days ago by added fraud", .added_fall = 20},
    {.name = "fell 12 days ago", .fall = 12},
    {.name = "fell 10 days ago", .fall = 10},
    {.name = "fell 10 days ago with wide delays", .spread = 0.9, .fall = 10},
    {.name = "fell 11 days ago by added fraud", .added_fall = 11},
    {.name = "fell 11 days ago by added fraud with wide delays", .spread = 0.9, .added_fall = 11},
    {.name = "fell 5 days ago", .fall = 5},
    {.name = "fraud fell by 40% 8 days ago", .wave = 8, .wave_factor = 0.6},
    {.name = "stalled 7 days ago", .stall = 7},
    {.name = "wave in the last 10 days", .wave = 10},
    {.name = "wave from 15 days ago", .wave = 15},
    {.name = "wave from 25 days ago", .wave = 25},
    {.name = "delays 30% shorter", .delay_change = 45, .delay_factor = 0.7},
    {.name = "delays 30% longer", .delay_change = 45, .delay_factor = 1.3},
    {.name = "3 positives a day", .frauds_per_day = 3},
    {.name = "3 positives a day in weekly batches", .frauds_per_day = 3, .batch_days = 7},
    {.name = "1000 positives a day", .frauds_per_day = 1000},
    {.name = "traffic doubled 12 days ago", .traffic_doubles = 12},
    {.name = "weekly rhythm", .weekly_rhythm = true},
};

struct StudySums {
  double answered = 0;
  double error = 0;
  double bias = 0;
  double covered = 0;
  double width = 0;
  double naive_error = 0;
  double stalls = 0;
};

void AddRun(const CountStream& stream, StudySums& sums) {
  const LabelSettings settings = {.horizon = kCountHorizon};
  const History& history = stream.history;
  const Rhythms rhythms = FindRhythms(history, history.Feeds(), settings.horizon, stream.now);
  const Delays delays = FitDelays(history, rhythms, settings, stream.now);
  sums.stalls += std::ranges::any_of(rhythms, [&](const auto& feed) {
    return HasStalled(history, feed.first, feed.second, delays, stream.now);
  });
  const Outlook outlook = MakeNowcast(history, delays, {&stream.window, 1}, stream.now).outlooks[0];
  const GroupOutlook caught = Total(outlook, true);
  const GroupOutlook missed = Total(outlook, false);
  if (!MissesInSight(missed.positives_due, missed.positives.mean, missed.positives_come)) return;
  const double widening =
      CheckPastEstimates(history, delays, settings, std::array{30 * kDay}, stream.now)[0].widening;
  const Estimate recall = RecallInTheEnd(caught, missed, widening);
  const double naive = caught.positives_come / (caught.positives_come + missed.positives_come);
  ++sums.answered;
  sums.error += std::abs(*recall.value - stream.true_recall);
  sums.bias += *recall.value - stream.true_recall;
  sums.covered += *recall.lower <= stream.true_recall && stream.true_recall <= *recall.upper;
  sums.width += *recall.upper - *recall.lower;
  sums.naive_error += std::abs(naive - stream.true_recall);
}

}  // namespace
}  // namespace hindsight

int main(int argc, char** argv) {
  const int runs = argc > 1 ? std::atoi(argv[1]) : 100;
  const int first_seed = argc > 2 ? std::atoi(argv[2]) : 1;
  fmt::print("stream,answered,error,bias,coverage,width,naive_error,stalled\n");
  for (const hindsight::CountScenario& scenario : hindsight::kScenarios) {
    hindsight::StudySums sums;
    for (int run = 0; run < runs; ++run) {
      AddRun(hindsight::SimulateCounts(scenario, first_seed + run), sums);
    }
    const double count = sums.answered;
    fmt::print("{},{:.2f},{:.4f},{:+.4f},{:.2f},{:.3f},{:.3f},{:.2f}\n", scenario.name,
               count / runs, sums.error / count, sums.bias / count, sums.covered / count,
               sums.width / count, sums.naive_error / count, sums.stalls / runs);
  }
}
