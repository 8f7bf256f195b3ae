#include "lib/drift/change_detector.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hindsight {
namespace {

constexpr size_t kFirstBaselineDays = 7;  // To learn the noise from.
constexpr size_t kLaterBaselineDays = 2;
constexpr size_t kFurthestOnsetDays = 60;
constexpr double kLeastRateRatio = 1.2;

// The squared z that the best of the onsets passes once in so many days. For a normal series, the
// mean time to pass z is close to exp(z^2 / 2) sqrt(2 pi) / (0.86 z).
double AlarmLevel(double days) {
  const double scaled = 0.86 * std::max(days, 10.0) / std::sqrt(2 * std::numbers::pi);
  double squared = 9;
  for (int step = 0; step < 20; ++step) squared = 2 * std::log(scaled) + std::log(squared);
  return squared;
}

bool FarApart(double a, double b) { return std::max(a, b) > kLeastRateRatio * std::min(a, b); }

struct Stretch {
  double days = 0;
  double events = 0;
  double exposure = 0;
  double squares = 0;  // Of each day's events, over its exposure.

  double rate() const { return events / exposure; }
};

// Pearson's statistic of days about their own stretch's rate. For Poisson counts it is 1 for each
// degree of freedom.
struct DailyNoise {
  double pearson = 0;
  double freedom = 0;

  DailyNoise With(const Stretch& more) const {
    const double own = more.events > 0 ? more.squares / more.rate() - more.events : 0;
    return {pearson + own, freedom + more.days - 1};
  }
};

class DailySeries {
 public:
  explicit DailySeries(std::span<const DailyCount> days) : totals_(1) {
    for (const DailyCount& day : days) {
      const Stretch last = totals_.back();
      totals_.push_back({last.days + 1, last.events + day.events, last.exposure + day.exposure,
                         last.squares + day.events * day.events / day.exposure});
    }
  }

  Stretch Between(size_t from, size_t to) const {
    const Stretch& a = totals_[from];
    const Stretch& b = totals_[to];
    return {b.days - a.days, b.events - a.events, b.exposure - a.exposure, b.squares - a.squares};
  }

 private:
  std::vector<Stretch> totals_;
};

double Deviance(const Stretch& before, const Stretch& after) {
  const double rate = (before.events + after.events) / (before.exposure + after.exposure);
  const auto term = [&](const Stretch& part) {
    return part.events > 0 ? 2 * part.events * std::log(part.rate() / rate) : 0;
  };
  return term(before) + term(after);
}

// As a squared z. The dispersion is itself uncertain, so the deviance over it is a squared t.
double Evidence(const Stretch& before, const Stretch& after, DailyNoise noise) {
  if (!FarApart(before.rate(), after.rate())) return 0;
  const double of_chance = std::max(1 - std::min(before.rate(), after.rate()), 0.1);
  const double squared_t =
      Deviance(before, after) / std::max(noise.pearson / noise.freedom, of_chance);
  return (noise.freedom - 0.5) * std::log1p(squared_t / noise.freedom);
}

size_t EarliestOnset(size_t start, size_t end) {
  const size_t baseline = start == 0 ? kFirstBaselineDays : kLaterBaselineDays;
  return std::max(start + baseline, end - std::min(end, kFurthestOnsetDays));
}

bool RaisesAlarm(const DailySeries& series, size_t start, size_t end, DailyNoise earlier,
                 double level) {
  for (size_t onset = EarliestOnset(start, end); onset < end; ++onset) {
    const Stretch before = series.Between(start, onset);
    if (Evidence(before, series.Between(onset, end), earlier.With(before)) > level) return true;
  }
  return false;
}

size_t LikeliestOnset(const DailySeries& series, size_t start, size_t end) {
  const auto deviance = [&](size_t onset) {
    return Deviance(series.Between(start, onset), series.Between(onset, end));
  };
  size_t best = EarliestOnset(start, end);
  for (size_t onset = best + 1; onset < end; ++onset) {
    if (deviance(onset) > deviance(best)) best = onset;
  }
  return best;
}

}  // namespace

bool RateChange::stands() const { return FarApart(before, after); }

std::vector<RateChange> DetectChanges(std::span<const DailyCount> days,
                                      Duration false_alarm_every) {
  const DailySeries series(days);
  const double level = AlarmLevel(ToDays(false_alarm_every));
  std::vector<RateChange> changes;
  size_t start = 0;
  DailyNoise earlier;
  for (size_t end = 1; end <= days.size(); ++end) {
    if (!RaisesAlarm(series, start, end, earlier, level)) continue;
    const size_t onset = LikeliestOnset(series, start, end);
    const double before = series.Between(start, onset).rate();
    if (!changes.empty()) changes.back().after = before;
    changes.push_back({days[onset].day, days[end - 1].day + kDay, before,
                       series.Between(onset, days.size()).rate()});
    earlier = earlier.With(series.Between(start, onset));
    start = onset;
  }
  return changes;
}

}  // namespace hindsight
