#include "tests/accuracy_bench/triangles.h"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>
#include <numbers>

namespace hindsight {
namespace {

constexpr RowGroup kPassed = {};
constexpr RowGroup kHeld = {.side = 1, .flagged = true, .held = true};
constexpr LabelKind kChargeback = {.feed = {0, kUnflaggedSide}};
constexpr LabelKind kReview = {.feed = {1, 1}};

Duration InDays(double days) { return std::chrono::round<Duration>(days * kDay); }

class CountSimulator {
 public:
  CountSimulator(const CountScenario& scenario, uint64_t seed)
      : scenario_(scenario),
        random_(seed),
        now_(FromMillis(1'780'000'000'000) + InDays(365 * Uniform())) {}

  CountStream Run() {
    CountStream stream = {
        History(now_ - scenario_.days * kDay, now_), now_, {Floor(now_ - 30 * kDay, kDay), now_}};
    stream.history.Group(kPassed).silence_is_negative = true;
    double caught = 0;
    double missed = 0;
    for (size_t cohort = 0; cohort < stream.history.cohorts.size(); ++cohort) {
      if (stream.history.cohorts[cohort].from == stream.window.from) caught = missed = 0;
      AddCohort(stream.history, cohort, caught, missed);
    }
    stream.history.Accumulate();
    stream.true_recall = caught / (caught + missed);
    return stream;
  }

 private:
  double Uniform() { return boost::random::uniform_01<double>()(random_); }
  double Normal() { return boost::random::normal_distribution<double>()(random_); }
  int Poisson(double mean) { return boost::random::poisson_distribution<int>(mean)(random_); }
  bool Since(double days_ago, Time time) const {
    return days_ago > 0 && time >= now_ - InDays(days_ago);
  }
  static bool IsWeekend(Time time) {
    return std::chrono::weekday(std::chrono::floor<std::chrono::days>(time)).iso_encoding() >= 6;
  }

  double DelayDays() {
    switch (scenario_.shape) {
      case CountScenario::Shape::kLognormal:
        return 18 * std::exp(scenario_.spread * Normal());
      case CountScenario::Shape::kWeibull:
        return 18 * std::pow(boost::random::exponential_distribution<double>()(random_) /
                                 std::numbers::ln2,
                             1 / 1.5);
      case CountScenario::Shape::kTwoHumped:
        const double hump = Uniform() < 0.5 ? 7 : 45;
        return hump * std::exp(0.25 * Normal());
    }
    return 0;
  }

  Time Delivered(Time ready) {
    if (Uniform() >= scenario_.batched_share) return ready;
    if (scenario_.monthly_batches) {
      const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(ready));
      return std::chrono::sys_days((date.year() / date.month() + std::chrono::months(1)) / 1);
    }
    const Duration cycle = scenario_.weekday_batches ? kDay : InDays(scenario_.batch_days);
    if (cycle == Duration(0)) return ready;
    Time batch = Floor(ready - 6 * kHour, cycle) + cycle + 6 * kHour;
    while (scenario_.weekday_batches && IsWeekend(batch)) batch += kDay;
    return batch;
  }

  void AddCohort(History& history, size_t cohort, double& caught, double& missed) {
    const Span span = history.cohorts[cohort];
    const Time middle = span.from + (span.to - span.from) / 2;
    double traffic = ToDays(span.to - span.from);
    if (Since(scenario_.traffic_doubles, middle)) traffic *= 2;
    if (scenario_.weekly_rhythm) traffic *= IsWeekend(middle) ? 7.0 / 12 : 7.0 / 6;
    const bool wave = Since(scenario_.wave, middle) && !Since(scenario_.wave - 10, middle);
    const double frauds = scenario_.frauds_per_day * traffic * (wave ? scenario_.wave_factor : 1);
    const double caught_share = Since(scenario_.fall, middle) ? 0.55 : 0.8;
    const double missed_share =
        Since(scenario_.added_fall, middle) ? 0.8 / 0.55 - 0.8 : 1 - caught_share;
    const auto draw_time = [&] {
      return span.from + InDays(Uniform() * ToDays(span.to - span.from));
    };

    const int reviews = Poisson(frauds * caught_share);
    caught += reviews;
    history.Group(kHeld).rows[cohort] = reviews + Poisson(scenario_.frauds_per_day * traffic);
    for (int i = 0; i < reviews; ++i) {
      const Duration delay = InDays(std::exp(Normal()) / 8);
      const Time time = draw_time() + delay;
      if (time >= now_) continue;
      history.AddLabels(kHeld, kReview, cohort, Floor(time, kHour), 1);
      if (delay < kFineDelays) ++history.fine_delays[kReview][DelayStep(delay)];
    }

    history.Group(kPassed).rows[cohort] = 100'000 * traffic;
    const double factor = Since(scenario_.delay_change, middle) ? scenario_.delay_factor : 1;
    for (int i = Poisson(frauds * missed_share); i > 0; --i) {
      const Time paid = draw_time();
      const Time time = Delivered(paid + InDays(factor * DelayDays()));
      if (time - paid > kCountHorizon) continue;
      ++missed;
      if (time >= now_ - InDays(scenario_.stall)) continue;
      history.AddLabels(kPassed, kChargeback, cohort, Floor(time, kHour), 1);
    }
  }

  const CountScenario& scenario_;
  boost::random::mt19937_64 random_;
  Time now_;
};

}  // namespace

CountStream SimulateCounts(const CountScenario& scenario, uint64_t seed) {
  return CountSimulator(scenario, seed).Run();
}

}  // namespace hindsight
