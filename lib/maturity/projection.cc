#include "lib/maturity/projection.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/sketch/score_scale.h"
#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

bool IsPartOf(Stratum stratum, RowGroup group, Outcome outcome) {
  return !stratum.weighted && !stratum.doubtful && stratum.outcome == outcome &&
         RowGroup::Of(stratum) == group;
}

Column SumOf(const Strata& strata, RowGroup group, Outcome outcome) {
  Column sum{.buckets = std::vector<double>(strata.axis.size())};
  for (const auto& [key, column] : strata.columns) {
    if (IsPartOf(column.stratum, group, outcome)) sum.Add(column);
  }
  return sum;
}

// Strata::Resolve over a group's strata, each giving its share.
void HandOut(Strata& strata, RowGroup group, Outcome from, Outcome to, double rows,
             std::span<const double> chances = {}, std::optional<double> amount = std::nullopt) {
  std::vector<Stratum> givers;
  double available = 0;
  for (const auto& [key, column] : strata.columns) {
    if (!IsPartOf(column.stratum, group, from)) continue;
    givers.push_back(column.stratum);
    available += column.weight;
  }
  // Rounding must not leave a sliver of a row without an outcome.
  const double share = rows >= available * (1 - 1e-9) ? 1 : rows / available;
  for (const Stratum giver : givers) {
    strata.Resolve(giver, to, share * strata.Rows(giver), chances, amount);
  }
}

// Where every row gets a label, the two classes must come to the silent rows between them, and the
// less certain one gives way. Returns the positives.
Moments Reconciled(Moments positives, Moments negatives, double silent) {
  const double variance = positives.variance + negatives.variance;
  if (variance <= 0) return positives;
  const double give = positives.variance / variance;
  const double excess = positives.mean + negatives.mean - silent;
  return {std::clamp(positives.mean - give * excess, 0.0, silent), give * negatives.variance};
}

// Buckets up to `end` that hold `share` of the positives.
struct ScoreBand {
  size_t end = 0;
  double share = 0;
};

// Bands that end at quantiles of the sample. A new positive is as likely to fall in any gap between
// sampled ones, the two outer gaps included.
std::vector<ScoreBand> BandsOf(const GroupOutlook& outlook, std::span<const Bucket> axis,
                               const ScoreScale& scale) {
  constexpr double kMostBands = 32;
  double total = 0;
  for (const KeyWeight& score : outlook.scores) total += score.weight;
  const double top_gap = 1 / (outlook.scores_worth + 1);
  const double least = 1 / std::clamp(outlook.scores_worth / 2, 2.0, kMostBands);
  std::vector<ScoreBand> bands;
  double share = 0;
  double left = 1;
  for (const KeyWeight& sampled : outlook.scores) {
    if (total > 0) share += sampled.weight / total * (1 - top_gap);
    if (share < least) continue;
    const double score = scale.Oriented(scale.Score(sampled.key));
    const size_t end = std::ranges::upper_bound(axis, score, {}, &Bucket::lowest) - axis.begin();
    if (bands.empty() || bands.back().end < end) bands.push_back({end});
    bands.back().share += share;
    left -= std::exchange(share, 0);
  }
  if (bands.empty() || bands.back().end < axis.size()) bands.push_back({axis.size()});
  bands.back().share += left;
  return bands;
}

struct Reach {
  double down = 0;  // Sums of squares.
  double up = 0;

  void Add(double move) { (move < 0 ? down : up) += move * move; }
};

// Moves each end out, adding `reach` to its distance from the value in squares.
void Extend(Estimate& estimate, Reach reach, Limits limits) {
  const double value = *estimate.value;
  const auto out = [&](double end, double more) { return std::sqrt(Square(end - value) + more); };
  if (estimate.lower)
    estimate.lower = std::max(value - out(*estimate.lower, reach.down), limits.least);
  if (estimate.upper)
    estimate.upper = std::min(value + out(*estimate.upper, reach.up), limits.most);
  if (estimate.lower || estimate.upper) estimate.method = "nowcast";
}

}  // namespace

Projection::Projection(const Strata& strata, const LabelRules& rules, const Outlook& outlook,
                       double widening)
    : strata_(strata), rules_(rules), widening_(widening) {
  for (const auto& [group, of_group] : outlook) {
    if (of_group.positives.mean + of_group.negatives.mean <= 0) continue;
    Prepare(parts_.emplace_back(Part{group, of_group}));
  }
}

void Projection::Prepare(Part& part) const {
  GroupOutlook& outlook = part.outlook;
  Column candidates = SumOf(strata_, part.group, Outcome::kNone);
  part.silent = candidates.weight;
  const double to_come = outlook.positives.mean;
  part.revises = !part.group.audited && to_come > part.silent + 2 * std::sqrt(to_come);
  if (part.revises) {
    candidates.Add(SumOf(strata_, part.group, Outcome::kNegative));
  } else if (outlook.all_get_labels) {
    outlook.positives = Reconciled(outlook.positives, outlook.negatives, part.silent);
  }

  constexpr double kRowsOfHistory = 20;
  const Column positives = SumOf(strata_, part.group, Outcome::kPositive);
  if (outlook.mean_amount != 0) {
    part.amount = (positives.amount + kRowsOfHistory * outlook.mean_amount) /
                  (positives.weight + kRowsOfHistory);
  }

  // Within a band, a probability is the best guide there is.
  const auto guide = [&](size_t i) {
    return strata_.probability ? std::max(strata_.axis[i].score, 1e-12) : 1;
  };
  part.chances.resize(strata_.axis.size());
  part.places.resize(strata_.axis.size());
  size_t first = 0;
  double below = 0;
  double unplaced = 0;
  for (const ScoreBand& band :
       BandsOf(outlook, strata_.axis, ScoreScale(rules_.settings().score))) {
    double room = 0;
    for (size_t i = first; i < band.end; ++i) room += candidates.buckets[i] * guide(i);
    // A band with no rows to give passes its share up.
    unplaced += band.share;
    if (room <= 0) continue;
    for (; first < band.end; ++first) {
      part.chances[first] = unplaced * guide(first) / room;
      part.places[first] = std::sqrt(12.0) * (below + unplaced / 2 - 0.5);
    }
    below += std::exchange(unplaced, 0);
  }
}

Strata Projection::Shifted(Strata strata, Shift shift) const {
  const bool has_scores = strata.axis.size() > 1;
  for (const Part& part : parts_) {
    const GroupOutlook& outlook = part.outlook;
    const double z = part.group.flagged ? shift.caught : shift.missed;
    const double positives = CountAt(outlook.positives, z, part.group.flagged ? 0 : widening_);
    std::vector<double> chances = has_scores ? part.chances : std::vector<double>();
    const double tilt = shift.scores / std::sqrt(outlook.scores_worth + 1);
    for (size_t i = 0; tilt != 0 && i < chances.size(); ++i) {
      chances[i] *= std::exp(tilt * part.places[i]);
    }
    HandOut(strata, part.group, Outcome::kNone, Outcome::kPositive, positives, chances,
            part.amount);
    if (part.revises && positives > part.silent) {
      HandOut(strata, part.group, Outcome::kNegative, Outcome::kPositive, positives - part.silent,
              chances, part.amount);
    }
    HandOut(strata, part.group, Outcome::kNone, Outcome::kNegative,
            outlook.all_get_labels ? part.silent : CountAt(outlook.negatives, -z));
  }
  return strata;
}

Weighed Projection::Weigh() const { return WeighMature(Shifted(strata_, {}), rules_); }

// Whether the positives to come are uncertain enough to move any figure.
bool Projection::Matters(bool flagged) const {
  return std::ranges::any_of(parts_, [&](const Part& part) {
    return part.group.flagged == flagged &&
           part.outlook.positives.variance > 0.05 * part.outlook.positives_come;
  });
}

void Projection::Widen(std::span<const Metric* const> metrics,
                       std::span<Estimate> estimates) const {
  const auto has_interval = [](const Estimate& one) { return one.lower || one.upper; };
  if (std::ranges::none_of(estimates, has_interval)) return;
  std::vector<Reach> reaches(metrics.size());
  std::vector<size_t> of_counts;
  std::vector<size_t> of_scores;
  const Strata counts = strata_.WithoutScores();
  const Table plain = WeighMature(Shifted(counts, {}), rules_).table;
  for (size_t i = 0; i < metrics.size(); ++i) {
    if (!estimates[i].value || !has_interval(estimates[i]) || metrics[i]->needs == Needs::kNone)
      continue;
    const bool needs_no_scores = metrics[i]->from_cells && Compute(*metrics[i], plain).value;
    (needs_no_scores ? of_counts : of_scores).push_back(i);
  }

  const auto moves = [&](const Strata& strata, Shift shift, std::span<const size_t> which,
                         const auto& take) {
    if (which.empty()) return;
    const Table table = WeighMature(Shifted(strata, shift), rules_).table;
    Evaluation evaluation(table);
    for (const size_t i : which) {
      const std::optional<double> value = evaluation.Of(*metrics[i]).value;
      if (value) take(reaches[i], *value - *estimates[i].value);
    }
  };
  for (const Shift shift :
       {Shift{.missed = kZ95}, {.missed = -kZ95}, {.caught = kZ95}, {.caught = -kZ95}}) {
    moves(counts, shift, of_counts, [](Reach& reach, double move) { reach.Add(move); });
  }
  // A table with scores is dear, so one direction stands for both.
  const auto both_ways = [](Reach& reach, double move) {
    reach.Add(move);
    reach.Add(-move);
  };
  if (Matters(false)) moves(strata_, {.missed = kZ95}, of_scores, both_ways);
  if (Matters(true)) moves(strata_, {.caught = kZ95}, of_scores, both_ways);
  if (Matters(false) || Matters(true)) moves(strata_, {.scores = -kZ95}, of_scores, both_ways);

  for (size_t i = 0; i < metrics.size(); ++i) {
    if (estimates[i].value && metrics[i]->needs != Needs::kNone)
      Extend(estimates[i], reaches[i], metrics[i]->limits);
  }
}

}  // namespace hindsight
