#include "lib/maturity/delay_curve.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hindsight {
namespace {

// The day that a clock is in, or has just ended.
Time DayOfClock(Time clock) { return Floor(clock - Duration(1), kDay); }

// At this age a day's last row is past the horizon, whatever the hour.
size_t AgesWithin(Duration horizon) { return (horizon + kDay - Duration(1)) / kDay + 1; }

// The mean time since the predictions of the day `age` days before the clock.
Duration MeanWait(Time clock, int64_t age) {
  return clock - DayOfClock(clock) + age * kDay - kDay / 2;
}

}  // namespace

DelayCurve DelayCurve::Stated(const StatedDelay& delay, Duration horizon, Time clock) {
  constexpr double kNormalQuantile90 = 1.2815516;
  // A stated curve is trusted as far as one fitted to this many labels.
  constexpr double kWorthInLabels = 30;
  const double spread =
      std::max(std::log(ToDays(delay.p90) / ToDays(delay.median)), 1e-3) / kNormalQuantile90;
  const auto within = [&](Duration wait) {
    if (wait <= Duration(0)) return 0.0;
    const double z = std::log(ToDays(wait) / ToDays(delay.median)) / spread;
    return std::max(std::erfc(-z / std::numbers::sqrt2), 1e-300);
  };
  std::vector<double> shares(AgesWithin(horizon));
  for (size_t age = 0; age < shares.size(); ++age) {
    shares[age] = std::min(within(MeanWait(clock, age)) / within(horizon), 1.0);
  }
  return {clock, clock, std::move(shares), kWorthInLabels};
}

void DelayCurve::Refine(const DelayCounts& counts) {
  double total = 0;
  for (const auto& [step, count] : counts) total += count;
  if (total <= 0) return;
  const double scale = Interpolated(kFineDelays) / total;
  double shorter = 0;
  for (const auto& [step, count] : counts) {
    fine_.emplace_back(ShortestDelay(step), shorter * scale);
    shorter += count;
    fine_.emplace_back(ShortestDelay(step + 1), shorter * scale);
  }
}

double DelayCurve::AtAge(int64_t age) const {
  if (age < 0) return 0;
  return static_cast<size_t>(age) < shares_.size() ? shares_[age] : 1;
}

double DelayCurve::AtAge(int64_t age, double factor) const {
  const auto share = [&](int64_t days) {
    return Interpolated(std::chrono::round<Duration>(MeanWait(clock_, days) / factor));
  };
  const double within_horizon = share(std::ssize(shares_));
  return age < 0 || within_horizon <= 0 ? 0 : std::min(share(age) / within_horizon, 1.0);
}

DelayCurve DelayCurve::Stretched(size_t age, double factor, double labels) const {
  std::vector<double> shares = shares_;
  for (size_t young = 0; young < std::min(age, shares.size()); ++young) {
    shares[young] = AtAge(young, factor);
  }
  return {since_, clock_, std::move(shares), labels};
}

int64_t DelayCurve::AgeOf(Time day) const { return (DayOfClock(clock_) - Floor(day, kDay)) / kDay; }

double DelayCurve::OfDay(Time time, int64_t days_back) const {
  return AtAge(AgeOf(time) - days_back);
}

double DelayCurve::OfCohort(Span cohort, Time latest) const {
  const double of_day = OfDay(cohort.from);
  if (cohort.to - cohort.from == kDay) return of_day;
  if (cohort.from >= latest) return 0;
  // The day's share counts rows yet to be made, so for those made it is a floor.
  const Time day = Floor(cohort.from, kDay);
  const double due = DueBy(cohort, latest);
  if (day + kDay > latest) return cohort.from == day ? std::max(due, of_day) : due;
  const double waiting_in_day = 1 - DueBy({day, day + kDay}, latest);
  if (waiting_in_day <= 0) return of_day;
  return std::max(1 - (1 - of_day) * (1 - due) / waiting_in_day, 0.0);
}

double DelayCurve::Interpolated(Duration delay) const {
  const double age = ToDays(delay - MeanWait(clock_, 0));
  const auto younger = static_cast<int64_t>(std::floor(age));
  return std::lerp(AtAge(younger), AtAge(younger + 1), age - younger);
}

double DelayCurve::Within(Duration delay) const {
  if (delay <= Duration(0)) return 0;
  if (fine_.empty() || delay >= kFineDelays) return Interpolated(delay);
  const auto above =
      std::ranges::upper_bound(fine_, delay, {}, &std::pair<Duration, double>::first);
  if (above == fine_.begin()) return 0;
  const auto& [from, share] = *std::prev(above);
  if (above == fine_.end()) return share;
  return std::lerp(share, above->second, ToSeconds(delay - from) / ToSeconds(above->first - from));
}

Duration DelayCurve::Quantile(double share) const {
  Duration low{};
  Duration high = (static_cast<int64_t>(shares_.size()) + 1) * kDay;
  while (high - low > kSecond) {
    const Duration middle = (low + high) / 2;
    (Within(middle) >= share ? high : low) = middle;
  }
  return high;
}

double DelayCurve::DueBy(Span cohort, Time time) const {
  // Points crowd towards the newest rows, where a quick feed's curve is steep.
  constexpr int kPoints = 16;
  const Time newest = std::min(cohort.to, time);
  if (newest <= cohort.from) return 0;
  double due = 0;
  for (int point = 0; point < kPoints; ++point) {
    const double place = (point + 0.5) / kPoints;
    const auto back = std::chrono::round<Duration>((newest - cohort.from) * place * place);
    due += 2 * place / kPoints * Within(time - newest + back);
  }
  return std::min(due * ToSeconds(newest - cohort.from) / ToSeconds(cohort.to - cohort.from), 1.0);
}

ChainLadder::ChainLadder(const History& history, const LabelKind& kind,
                         std::span<const Time> checkpoints, Duration horizon)
    : history_(history),
      triangles_(history.Triangles(kind)),
      checkpoints_(checkpoints),
      ages_(std::min(AgesWithin(horizon), history.cohorts.size() + 1)),
      diagonals_(checkpoints.size()) {}

size_t ChainLadder::DaysAfter(size_t checkpoint) const {
  return (checkpoints_[checkpoint - 1] - checkpoints_[checkpoint]) / kDay;
}

const std::vector<double>& ChainLadder::Diagonal(size_t checkpoint) {
  std::vector<double>& diagonal = diagonals_[checkpoint];
  if (!diagonal.empty()) return diagonal;
  // It reaches the days that were within the horizon at the checkpoint before.
  diagonal.resize(ages_ + (checkpoint + 1 < checkpoints_.size() ? DaysAfter(checkpoint + 1) : 0));
  const Time time = checkpoints_[checkpoint];
  const Time day = DayOfClock(time);
  const Time oldest = day - static_cast<int64_t>(diagonal.size() - 1) * kDay;
  const size_t end = history_.CohortFrom(day + kDay);
  for (size_t cohort = history_.CohortFrom(oldest); cohort < end; ++cohort) {
    double& labels = diagonal[(day + kDay - Duration(1) - history_.cohorts[cohort].from) / kDay];
    for (const Triangle* triangle : triangles_) labels += (*triangle)[cohort].Before(time);
  }
  return diagonal;
}

DelayCurve ChainLadder::Fit(Duration span, double least_labels, size_t least_age) {
  size_t last = 0;
  double labels = 0;
  while (last + 1 < checkpoints_.size() &&
         (checkpoints_.front() - checkpoints_[last] < span || labels < least_labels)) {
    ++last;
    for (const double count : Diagonal(last - 1)) labels += count;
    for (const double count : std::span(Diagonal(last)).first(ages_)) labels -= count;
  }
  return {checkpoints_[last], checkpoints_.front(), Shares(last, least_age), std::max(labels, 1.0)};
}

std::vector<double> ChainLadder::Shares(size_t last, size_t least_age) const {
  std::vector<size_t> days_back(last + 1);
  size_t shortest_step = ages_;
  for (size_t checkpoint = 1; checkpoint <= last; ++checkpoint) {
    days_back[checkpoint] = days_back[checkpoint - 1] + DaysAfter(checkpoint);
    shortest_step = std::min(shortest_step, DaysAfter(checkpoint));
  }
  std::vector<double> shares(ages_);
  const auto share_at = [&](size_t age) { return age < ages_ ? shares[age] : 1; };
  for (size_t age = ages_; age-- > 0;) {
    // Rare batches show each age only a few times, so its neighbours stand in.
    const size_t reach = std::min({(shortest_step - 1) / 7, age / 4, ages_ - 1 - age});
    double had = 0;
    double in_the_end = 0;
    for (size_t near = age - reach; near <= age + reach; ++near) {
      for (size_t checkpoint = 1; checkpoint <= last; ++checkpoint) {
        const size_t next = near + days_back[checkpoint] - days_back[checkpoint - 1];
        if (share_at(next) <= 0 || near + days_back[checkpoint] < least_age) continue;
        had += diagonals_[checkpoint][near];
        in_the_end += diagonals_[checkpoint - 1][next] / share_at(next);
      }
    }
    shares[age] = in_the_end > 0 ? had / in_the_end : share_at(age + 1);
  }
  return shares;
}

// Pearson's statistic, on how each cohort's labels divide between before and after the checkpoint
// at which about half had come.
double ChainLadder::Dispersion(const DelayCurve& curve) {
  constexpr int64_t kDaysJudged = 60;
  constexpr double kPriorCohorts = 5;
  double statistic = kPriorCohorts;
  double judged = kPriorCohorts;
  const Time clock = checkpoints_.front();
  const int64_t median = curve.Quantile(0.5) / kDay;
  const size_t end = history_.CohortFrom(clock);
  for (size_t i = history_.CohortFrom(clock - (median + kDaysJudged) * kDay); i < end; ++i) {
    const Span cohort = history_.cohorts[i];
    const auto split =
        std::ranges::lower_bound(checkpoints_, cohort.from + (median + 1) * kDay, std::greater());
    if (split == checkpoints_.end() || cohort.to - cohort.from < kDay) continue;
    const double share =
        curve.OfDay(cohort.from, (clock - *split) / kDay) / curve.OfDay(cohort.from);
    double early = 0;
    double all = 0;
    for (const Triangle* triangle : triangles_) {
      early += (*triangle)[i].Before(*split);
      all += (*triangle)[i].Before(clock);
    }
    if (!(share > 0.1 && share < 0.9) || all < 2) continue;
    statistic += std::pow(early - all * share, 2) / (all * share * (1 - share));
    ++judged;
  }
  return std::max(statistic / judged, 1.0);
}

}  // namespace hindsight
