#include "lib/maturity/rhythm.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

namespace hindsight {
namespace {

constexpr int kDaysOfCheckpoints = 370;
constexpr int kDaysOfRhythm = 130;  // Four monthly batches.
constexpr int kLongestCycle = 31;

struct Delivery {
  int days_back = 0;
  double labels = 0;
};

// The days with labels, newest first. A day with under a twentieth of the two deliveries before it
// is no delivery, unless that has gone on for so long that it is the new normal.
std::vector<Delivery> Deliveries(const Arrivals& feed, Time latest) {
  constexpr int kDaysToNewNormal = 45;
  std::vector<Delivery> deliveries;
  double before = feed.Before(latest - kDaysOfCheckpoints * kDay);
  for (int back = kDaysOfCheckpoints - 1; back >= 0; --back) {
    const double total = feed.Before(latest - back * kDay);
    const double labels = total - std::exchange(before, total);
    const size_t count = deliveries.size();
    const bool stray =
        count >= 2 && deliveries.back().days_back - back < kDaysToNewNormal &&
        20 * labels < std::min(deliveries[count - 1].labels, deliveries[count - 2].labels);
    if (labels > 0 && !stray) deliveries.push_back({back, labels});
  }
  std::ranges::reverse(deliveries);
  return deliveries;
}

// Each recent delivery's log size, less that of the month around it.
std::vector<double> DetrendedSizes(std::span<const Delivery> deliveries) {
  constexpr int kReach = 14;
  std::vector<double> sums = {0};
  for (const Delivery& delivery : deliveries) {
    if (delivery.days_back >= kDaysOfRhythm) break;
    sums.push_back(sums.back() + std::log1p(delivery.labels));
  }
  std::vector<double> sizes(sums.size() - 1);
  for (size_t i = 0, from = 0, to = 0; i < sizes.size(); ++i) {
    while (deliveries[from].days_back < deliveries[i].days_back - kReach) ++from;
    while (to < sizes.size() && deliveries[to].days_back <= deliveries[i].days_back + kReach) ++to;
    sizes[i] = sums[i + 1] - sums[i] - (sums[to] - sums[from]) / (to - from);
  }
  return sizes;
}

// The period in days that best explains the sizes of deliveries, by Schwarz's criterion; or 1.
// Batches with nothing between them need none, since each is a checkpoint as it is.
int CycleOf(std::span<const Delivery> deliveries) {
  const std::vector<double> sizes = DetrendedSizes(deliveries);
  const double count = sizes.size();
  double squares = 0;
  for (const double size : sizes) squares += size * size;
  int best = 1;
  double best_gain = 6;  // Strong evidence.
  for (int cycle = 2; cycle <= kLongestCycle && squares > 1e-9; ++cycle) {
    std::array<double, kLongestCycle> sums{};
    std::array<double, kLongestCycle> counts{};
    for (size_t i = 0; i < sizes.size(); ++i) {
      sums[deliveries[i].days_back % cycle] += sizes[i];
      ++counts[deliveries[i].days_back % cycle];
    }
    double explained = 0;
    double phases = 0;
    for (int phase = 0; phase < cycle; ++phase) {
      if (counts[phase] == 0) continue;
      explained += sums[phase] * sums[phase] / counts[phase];
      ++phases;
    }
    if (phases < 2 || count < 3 * phases) continue;
    const double left = std::max(1 - explained / squares, 1e-3);
    const double gain = -count * std::log(left) - (phases - 1) * std::log(count);
    if (gain > best_gain) std::tie(best, best_gain) = std::pair(cycle, gain);
  }
  return best;
}

// The second longest of the gaps, so that one past stall does not excuse the next.
class UsualGap {
 public:
  void Add(Duration gap) {
    second_ = std::max(second_, std::min(longest_, gap));
    longest_ = std::max(longest_, gap);
    // Until a long gap can have come twice, once has to do.
    covered_ += gap;
  }
  Duration value() const { return covered_ < 3 * longest_ ? longest_ : second_; }

 private:
  Duration longest_{};
  Duration second_{};
  Duration covered_{};
};

Duration UsualQuiet(std::span<const Arrivals::Hour> hours, std::span<const Delivery> deliveries) {
  UsualGap between_labels;
  const Time from = hours.back().start - kDaysOfRhythm * kDay;
  for (size_t i = hours.size() - 1; i > 0 && hours[i].start > from; --i) {
    between_labels.Add(hours[i].start - hours[i - 1].start);
  }
  if (deliveries.front().days_back == 0) return between_labels.value();
  UsualGap between_deliveries;
  for (size_t i = 1; i < deliveries.size() && deliveries[i - 1].days_back < kDaysOfRhythm; ++i) {
    between_deliveries.Add((deliveries[i].days_back - deliveries[i - 1].days_back) * kDay);
  }
  return std::max(between_labels.value(), between_deliveries.value());
}

}  // namespace

bool Rhythm::Overdue(Time now) const {
  return now - clock() > usual_quiet + std::min(usual_quiet / 2, 3 * kDay) + kHour;
}

Rhythm Rhythm::ByWholeDays(Time now) const {
  Rhythm rhythm = {.latest = latest, .usual_quiet = usual_quiet};
  for (const Time checkpoint : checkpoints) {
    const Time midnight = Floor(checkpoint - kHour, kDay) + kDay;
    if (midnight <= now) rhythm.checkpoints.push_back(midnight);
  }
  return rhythm;
}

Rhythm FindRhythm(const Arrivals& feed, Time now) {
  const std::span<const Arrivals::Hour> hours = feed.HoursBefore(now);
  if (hours.empty()) return {};
  Rhythm rhythm = {.latest = hours.back().start + kHour};
  const std::vector<Delivery> deliveries = Deliveries(feed, rhythm.latest);
  if (deliveries.empty()) return {};
  const int cycle = CycleOf(deliveries);
  for (const Delivery& delivery : deliveries) {
    if ((delivery.days_back - deliveries.front().days_back) % cycle != 0) continue;
    rhythm.checkpoints.push_back(rhythm.latest - delivery.days_back * kDay);
  }
  rhythm.usual_quiet = UsualQuiet(hours, deliveries);
  return rhythm;
}

}  // namespace hindsight
