#include "lib/maturity/nowcast.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

// Judged on the oldest third of the group's rows.
bool AllGetLabels(const GroupHistory& group, Time now) {
  const double all = std::reduce(group.rows.begin(), group.rows.end());
  double rows = 0;
  double labels = 0;
  for (size_t i = 0; i < group.rows.size() && 3 * rows < all; ++i) {
    rows += group.rows[i];
    for (const auto& [kind, triangle] : group.labels) labels += triangle[i].Before(now);
  }
  return labels >= 0.99 * rows;
}

// Positives to come are taken to score as the arrived ones of their own time do. From the newest
// cohort back, each few dozen of those stand for what their cohorts still await.
void SampleScores(const GroupHistory& group, std::span<const double> to_come, size_t first,
                  size_t end, GroupOutlook& outlook) {
  constexpr double kLeastPool = 40;
  const double total = std::reduce(to_come.begin() + first, to_come.begin() + end);
  double left = total;
  double awaited = 0;
  double pooled = 0;
  double squares = 0;
  size_t pool_start = 0;
  for (size_t i = end; i-- > 0 && left > 0.01 * total;) {
    if (i >= first) awaited += to_come[i];
    for (const KeyWeight& score : group.positive_scores[i]) {
      outlook.scores.push_back(score);
      pooled += score.weight;
    }
    if (pooled < kLeastPool && (i > 0 || pooled <= 0)) continue;
    for (KeyWeight& score : std::span(outlook.scores).subspan(pool_start)) {
      score.weight *= awaited / pooled;
    }
    squares += awaited * awaited / pooled;
    left -= awaited;
    awaited = pooled = 0;
    pool_start = outlook.scores.size();
  }
  outlook.scores.resize(pool_start);
  std::ranges::sort(outlook.scores, {}, &KeyWeight::key);
  if (squares > 0) outlook.scores_worth = Square(total - left) / squares;
}

void AddTo(Moments& sum, Moments more) {
  sum.mean += more.mean;
  sum.variance += more.variance;
}

void AddLane(const LabelKind& kind, const LaneOutlook& lane, GroupOutlook& outlook) {
  if (kind.outcome == Outcome::kNegative) return AddTo(outlook.negatives, lane.to_come);
  AddTo(outlook.positives, lane.to_come);
  outlook.positives_come += lane.come;
  outlook.positives_due += lane.due;
}

void AddShape(const History& history, const GroupHistory& group, std::span<const double> rates,
              std::map<Time, double>& shape) {
  for (size_t i = 0; i < rates.size(); ++i) {
    if (rates[i] > 0 && group.rows[i] > 0) shape.try_emplace(history.cohorts[i].from, rates[i]);
  }
}

// Counts are taken as lognormal after adding 1, which keeps small ones sensible.
double LogVariance(Moments count) { return std::log1p(count.variance / Square(count.mean + 1)); }

}  // namespace

Nowcast MakeNowcast(const History& history, const Delays& delays, std::span<const Span> spans,
                    Time now, const RateShapes* whole) {
  std::vector<CohortRange> ranges;
  for (const Span& span : spans) {
    ranges.push_back(
        {history.CohortFrom(std::min(span.from, now)), history.CohortFrom(std::min(span.to, now))});
  }
  const std::vector<RateGuess> from_catches =
      whole ? std::vector<RateGuess>() : GuessesFromCatches(history, delays, now);
  Nowcast nowcast = {.outlooks = std::vector<Outlook>(spans.size())};
  for (const auto& [group, rows] : history.groups) {
    std::vector<double> positives_to_come(history.cohorts.size());
    for (const auto& [kind, delay] : delays) {
      const bool positive = kind.outcome == Outcome::kPositive;
      if (!group.Gets(kind) || (!positive && rows.silence_is_negative)) continue;
      std::vector<RateGuess> guesses;
      if (positive && group.side == kUnflaggedSide) {
        guesses = whole ? GuessesFromWhole(history, *whole, kind, delay.rate) : from_catches;
      }
      const LaneNowcast lane = NowcastLane({history, rows, kind, delay, now}, guesses, ranges);
      for (size_t i = 0; i < spans.size(); ++i) {
        AddLane(kind, lane.outlooks[i], nowcast.outlooks[i][group]);
      }
      if (!positive) continue;
      for (size_t i = 0; i < lane.to_come.size(); ++i) positives_to_come[i] += lane.to_come[i];
      if (!whole) AddShape(history, rows, lane.rates, nowcast.shapes[kind]);
    }
    const bool all_get_labels = AllGetLabels(rows, now);
    for (size_t i = 0; i < spans.size(); ++i) {
      GroupOutlook& outlook = nowcast.outlooks[i][group];
      outlook.all_get_labels = all_get_labels;
      if (rows.positives <= 0) continue;
      outlook.mean_amount = rows.positive_amount / rows.positives;
      SampleScores(rows, positives_to_come, ranges[i].first, ranges[i].end, outlook);
    }
  }
  return nowcast;
}

void GroupOutlook::AddCounts(const GroupOutlook& other) {
  AddTo(positives, other.positives);
  AddTo(negatives, other.negatives);
  positives_come += other.positives_come;
  positives_due += other.positives_due;
}

GroupOutlook Total(const Outlook& outlook, bool flagged) {
  GroupOutlook total;
  for (const auto& [group, part] : outlook) {
    if (group.flagged == flagged) total.AddCounts(part);
  }
  return total;
}

double CountAt(Moments count, double z, double widening) {
  if (count.mean <= 0) return 0;
  const double spread = std::sqrt(LogVariance(count) + Square(widening));
  return std::max((count.mean + 1) * std::exp(z * spread) - 1, 0.0);
}

double WideningToHold(Moments count, double actual) {
  const double error = std::log((actual + 1) / (count.mean + 1));
  return std::sqrt(std::max(Square(error / kZ95) - LogVariance(count), 0.0));
}

}  // namespace hindsight
