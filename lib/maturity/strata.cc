#include "lib/maturity/strata.h"

#include <algorithm>
#include <utility>

#include "lib/sketch/score_scale.h"
#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

void AddTimes(std::vector<double>& sum, const std::vector<double>& terms, double times) {
  sum.resize(std::max(sum.size(), terms.size()));
  for (size_t i = 0; i < terms.size(); ++i) sum[i] += times * terms[i];
}

std::span<const RowLosses> LossesAlongAxis(const Strata& strata, bool positive) {
  if (!strata.probability) return {};
  std::vector<RowLosses>& losses = (*strata.losses)[positive];
  losses.reserve(strata.axis.size());
  while (losses.size() < strata.axis.size())
    losses.push_back(LossesOf(strata.axis[losses.size()].score, positive));
  return losses;
}

// A column's sums as its buckets give them, each row taking the score of its bucket.
Column FromBuckets(const Strata& strata, const Column& column, const auto& factor) {
  Column sums;
  const auto along_axis = LossesAlongAxis(strata, column.stratum.outcome == Outcome::kPositive);
  for (size_t i = 0; i < column.buckets.size(); ++i) {
    const double weight = column.buckets[i] * factor(i);
    if (weight == 0) continue;
    sums.weight += weight;
    sums.weight_squared += weight * factor(i);
    if (!strata.probability) continue;
    const double score = strata.axis[i].score;
    const RowLosses losses = along_axis[i];
    sums.brier.AddRows(weight, losses.brier);
    sums.log_loss.AddRows(weight, losses.log_loss);
    Column::Bin& bin = sums.bins[CalibrationBinOf(score)];
    bin.weight += weight;
    bin.score += weight * score;
  }
  return sums;
}

double Unchanged(size_t /*bucket*/) { return 1; }

// The share of each bucket to take so that `rows` are taken, in proportion to `chances` but never
// more than a bucket holds.
std::vector<double> SharesToTake(const Column& column, double rows,
                                 std::span<const double> chances) {
  std::vector<double> shares(column.buckets.size());
  constexpr int kRounds = 8;  // The last spreads what is left evenly.
  for (int round = 1; round <= kRounds && rows > 1e-12 * column.weight; ++round) {
    const auto appetite = [&](size_t i) {
      if (round == kRounds) return 1 - shares[i];
      return shares[i] < 1 ? chances[i] : 0;
    };
    double total = 0;
    for (size_t i = 0; i < shares.size(); ++i) total += column.buckets[i] * appetite(i);
    if (total <= 0) continue;
    const double scale = rows / total;
    for (size_t i = 0; i < shares.size(); ++i) {
      const double more = std::min(1 - shares[i], scale * appetite(i));
      shares[i] += more;
      rows -= more * column.buckets[i];
    }
  }
  return shares;
}

// Splits off a share of a column's rows: evenly, or by bucket. Each row keeps its weight.
Column SplitOff(const Strata& strata, Column& column, double share, std::vector<double> shares) {
  const double row_weight = column.weight_squared / column.weight;
  Column part = column;
  if (shares.empty()) {
    part.Scale(share);
    column.Scale(1 - share);
  } else {
    part = strata.Reweighed(column, shares);
    for (double& taken : shares) taken = 1 - taken;
    column = strata.Reweighed(column, shares);
  }
  part.weight_squared = part.weight * row_weight;
  column.weight_squared = column.weight * row_weight;
  return part;
}

void Relabel(const Strata& strata, Column& column, Outcome outcome) {
  const bool same_losses =
      (column.stratum.outcome == Outcome::kPositive) == (outcome == Outcome::kPositive);
  column.stratum.outcome = outcome;
  if (same_losses) return;
  const Column sums = FromBuckets(strata, column, Unchanged);
  column.brier = sums.brier;
  column.log_loss = sums.log_loss;
}

double SketchWeight(const SparseCounts::Entry& entry) {
  const auto count = static_cast<double>(entry.count);
  return Stratum::Of(entry.column).weighted ? count / kSketchWeightOne : count;
}

std::vector<Bucket> AxisOf(const ScoreSketch& sketch, const ScoreScale& scale) {
  std::vector<Bucket> axis;
  std::optional<uint64_t> last;
  for (const SparseCounts::Entry& entry : sketch.entries()) {
    if (std::exchange(last, entry.key) == entry.key) continue;
    axis.push_back({.score = scale.Oriented(scale.Score(sketch.MiddleKey(entry.key))),
                    .lowest = scale.Oriented(scale.Score(sketch.LowestKey(entry.key)))});
  }
  return axis;
}

}  // namespace

void Column::Add(const Column& other, double times) {
  weight += times * other.weight;
  weight_squared += times * other.weight_squared;
  amount += times * other.amount;
  amount_squared += times * other.amount_squared;
  brier.Add(other.brier, times);
  log_loss.Add(other.log_loss, times);
  for (size_t i = 0; i < bins.size(); ++i) {
    bins[i].weight += times * other.bins[i].weight;
    bins[i].score += times * other.bins[i].score;
  }
  AddTimes(buckets, other.buckets, times);
  AddTimes(groups, other.groups, times);
}

void Column::Scale(double factor) {
  Column scaled{.stratum = stratum};
  scaled.Add(*this, factor);
  scaled.weight_squared *= factor;
  *this = std::move(scaled);
}

Strata Strata::Of(const Tally& tally, const MonitorSettings& settings) {
  Strata strata{.axis = AxisOf(tally.scores, ScoreScale(settings.score)),
                .exact = tally.scores.exact(),
                .probability = settings.score.probability,
                .losses = std::make_shared<std::array<std::vector<RowLosses>, 2>>()};
  for (const auto& [stratum, bin, sums] : tally.sums.entries()) {
    Column part{.weight = FromFixed(sums.weight),
                .weight_squared = FromFixed(sums.weight_squared),
                .amount = FromFixed(sums.amount),
                .amount_squared = FromFixed(sums.amount_squared) * kSquaredAmountUnit,
                .brier = {FromFixed(sums.brier), FromFixed(sums.brier_squared)},
                .log_loss = {FromFixed(sums.log_loss), FromFixed(sums.log_loss_squared)}};
    part.bins[bin] = {part.weight, FromFixed(sums.score)};
    strata[Stratum::Of(stratum)].Add(part);
  }
  const auto entries = tally.scores.entries();
  for (size_t i = 0, bucket = 0; i < entries.size(); ++i) {
    if (i > 0 && entries[i].key != entries[i - 1].key) ++bucket;
    strata[Stratum::Of(entries[i].column)].buckets[bucket] = SketchWeight(entries[i]);
  }
  for (const SparseCounts::Entry& entry : tally.groups.entries()) {
    std::vector<double>& groups = strata[Stratum::Of(entry.column)].groups;
    groups.resize(kEntityGroups);
    groups[entry.key % kEntityGroups] = SketchWeight(entry);
  }
  return strata;
}

Column& Strata::operator[](Stratum stratum) {
  const auto [place, made] = columns.try_emplace(stratum.column());
  if (made) {
    place->second.stratum = stratum;
    place->second.buckets.resize(axis.size());
  }
  return place->second;
}

double Strata::Rows(Stratum stratum) const {
  const auto place = columns.find(stratum.column());
  return place == columns.end() ? 0 : place->second.weight;
}

// Buckets know scores only roughly, so they give the ratio by which each exact sum changes.
Column Strata::Reweighed(const Column& column, std::span<const double> factors) const {
  const Column before = FromBuckets(*this, column, Unchanged);
  const Column after = FromBuckets(*this, column, [&](size_t i) { return factors[i]; });
  Column result = column;
  if (before.weight <= 0) return result;
  const double overall = after.weight / before.weight;
  const auto follow = [&](double exact, double from, double to) {
    return exact * (from > 0 ? to / from : overall);
  };
  result.Scale(overall);
  result.weight_squared = follow(column.weight_squared, before.weight, after.weight_squared);
  for (LossSums Column::*loss : {&Column::brier, &Column::log_loss}) {
    for (double LossSums::*sum : {&LossSums::sum, &LossSums::sum_of_squares}) {
      result.*loss.*sum = follow(column.*loss.*sum, before.*loss.*sum, after.*loss.*sum);
    }
  }
  double binned = 0;
  for (size_t i = 0; i < column.bins.size(); ++i) {
    result.bins[i] = {follow(column.bins[i].weight, before.bins[i].weight, after.bins[i].weight),
                      follow(column.bins[i].score, before.bins[i].score, after.bins[i].score)};
    binned += result.bins[i].weight;
  }
  const double to_total = binned > 0 ? result.weight / binned : 0;
  for (Column::Bin& bin : result.bins) bin = {bin.weight * to_total, bin.score * to_total};
  for (size_t i = 0; i < factors.size(); ++i) result.buckets[i] = column.buckets[i] * factors[i];
  return result;
}

void Strata::Resolve(Stratum from, Outcome outcome, double rows, std::span<const double> chances,
                     std::optional<double> amount) {
  const double available = Rows(from);
  if (available <= 0 || rows <= 0 || from.outcome == outcome) return;
  const double share = std::min(1.0, rows / available);
  std::vector<double> shares;
  if (share < 1 && !chances.empty()) shares = SharesToTake((*this)[from], rows, chances);

  const auto move = [&](Stratum stratum) {
    if (Rows(stratum) <= 0) return;
    Column& rest = (*this)[stratum];
    Column part = SplitOff(*this, rest, share, shares);
    if (amount) {
      rest.amount = std::max(0.0, rest.amount + part.amount - *amount * part.weight);
      if (part.amount != 0) part.amount_squared *= Square(*amount * part.weight / part.amount);
      part.amount = *amount * part.weight;
    }
    if (share == 1) columns.erase(stratum.column());
    Relabel(*this, part, outcome);
    (*this)[part.stratum].Add(part);
  };
  move(from);
  if (from.audited && !from.weighted) {
    from.weighted = 1;
    move(from);
  }
}

Strata Strata::WithoutScores() const {
  Strata plain{.axis = {Bucket{}}, .exact = false, .probability = false};
  for (const auto& [key, column] : columns) {
    plain.columns[key] = {.stratum = column.stratum,
                          .weight = column.weight,
                          .weight_squared = column.weight_squared,
                          .amount = column.amount,
                          .amount_squared = column.amount_squared,
                          .buckets = {column.weight}};
  }
  return plain;
}

}  // namespace hindsight
