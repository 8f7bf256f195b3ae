#include "lib/maturity/guesses.h"

#include <algorithm>
#include <numeric>

namespace hindsight {
namespace {

constexpr double kLeastGuessWeight = 0.1;

// By cohort: the positives that have come, and how many its unflagged rows would usually have
// brought.
struct Yield {
  std::vector<double> labels;
  std::vector<double> due;
  double rate = 0;
};

Yield YieldOf(const History& history, const Delays& delays, CohortRange range, bool caught) {
  std::vector<double> traffic(range.end);
  for (const auto& [group, rows] : history.groups) {
    if (group.side != kUnflaggedSide) continue;
    for (size_t i = range.first; i < range.end; ++i) traffic[i] += rows.rows[i];
  }
  Yield yield = {std::vector<double>(range.end), std::vector<double>(range.end)};
  for (const auto& [kind, delay] : delays) {
    if (kind.outcome != Outcome::kPositive || (kind.feed.side != kUnflaggedSide) != caught)
      continue;
    const std::vector<const Triangle*> triangles = history.Triangles(kind);
    std::vector<double> due(range.end);
    double labels = 0;
    for (size_t i = range.first; i < range.end; ++i) {
      due[i] = traffic[i] * delay.longest().OfCohort(history.cohorts[i], delay.latest);
      for (const Triangle* triangle : triangles) {
        const double count = (*triangle)[i].Before(delay.longest().clock());
        yield.labels[i] += count;
        labels += count;
      }
    }
    const double rate = labels / (std::reduce(due.begin(), due.end()) + 1);
    yield.rate += rate;
    for (size_t i = range.first; i < range.end; ++i) yield.due[i] += rate * due[i];
  }
  return yield;
}

// The rate of catches with its noise taken out, as a ratio to its median. Older cohorts get 1.
std::vector<double> SmoothedRatios(const History& history, const Yield& caught, CohortRange range) {
  std::vector<RateBlock> blocks;
  for (size_t i = range.first; i < range.end; ++i) {
    const double days = i > 0 ? ToDays(history.cohorts[i].from - history.cohorts[i - 1].from) : 1;
    blocks.push_back({days, caught.due[i] > 0 ? caught.labels[i] : 0, caught.due[i]});
  }
  const std::vector<double> rates = RatePosterior(blocks, 1, 1).Rates();
  std::vector<double> sorted = rates;
  std::ranges::sort(sorted);
  std::vector<double> ratios(range.first, 1);
  for (const double rate : rates) ratios.push_back(rate / sorted[sorted.size() / 2]);
  return ratios;
}

}  // namespace

std::vector<RateGuess> GuessesFromCatches(const History& history, const Delays& delays, Time now) {
  // A smaller fall in catches is within their noise, and many times that of the misses.
  constexpr double kLeastFall = 0.04;
  const CohortRange range = {history.CohortFrom(now - 75 * kDay), history.CohortFrom(now)};
  const Yield caught = YieldOf(history, delays, range, true);
  if (caught.rate <= 0) return {};
  std::vector<RateGuess> guesses = {{SmoothedRatios(history, caught, range), kLeastGuessWeight}};
  const double missed_rate = YieldOf(history, delays, range, false).rate;
  if (missed_rate <= 0) return guesses;
  RateGuess now_missed = {guesses.front().ratios};
  for (double& ratio : now_missed.ratios) {
    const double fall = std::max(1 - kLeastFall - ratio, 0.0);
    ratio = std::max(ratio, 1.0) + fall * caught.rate / missed_rate;
  }
  guesses.push_back(std::move(now_missed));
  return guesses;
}

std::vector<RateGuess> GuessesFromWhole(const History& history, const RateShapes& whole,
                                        const LabelKind& kind, double usual_rate) {
  const auto shape = whole.find(kind);
  if (shape == whole.end() || shape->second.empty()) return {};
  // A thin slice has no evidence to give, and the whole is then the better guide.
  RateGuess guess = {.least_weight = kLeastGuessWeight, .prior = 6};
  for (const Span& cohort : history.cohorts) {
    auto day = shape->second.upper_bound(cohort.from);
    if (day != shape->second.begin()) --day;
    guess.ratios.push_back(day->second / usual_rate);
  }
  return {std::move(guess)};
}

}  // namespace hindsight
