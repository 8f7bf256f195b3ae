#include "lib/maturity/corrections.h"

#include <algorithm>
#include <numeric>

namespace hindsight {
namespace {

// A band this small follows a labelling rate that changes fast with the score, and its noisy weight
// adds at most a tenth to the variance.
constexpr double kOutcomesPerBand = 10;

auto With(uint16_t side, Outcome outcome) {
  return [=](Stratum s) { return s.side == side && s.outcome == outcome && !s.weighted; };
}

std::vector<double> BucketsOf(const Strata& strata, const std::vector<Stratum>& which) {
  std::vector<double> sum(strata.axis.size());
  for (const Stratum stratum : which) {
    const std::vector<double>& buckets = strata.columns.at(stratum.column()).buckets;
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += buckets[i];
  }
  return sum;
}

// For each bucket, the weight of its band over the part that has an outcome. `outcomes` counts
// those rows unweighted, and sets where bands end.
std::vector<double> BandFactors(const std::vector<double>& outcomes,
                                const std::vector<double>& known,
                                const std::vector<double>& unknown) {
  std::vector<double> factors(known.size());
  double left = std::accumulate(outcomes.begin(), outcomes.end(), 0.0);
  double band_outcomes = 0;
  double band_known = 0;
  double band_unknown = 0;
  for (size_t i = 0, start = 0; i < known.size(); ++i) {
    band_outcomes += outcomes[i];
    band_known += known[i];
    band_unknown += unknown[i];
    left -= outcomes[i];
    if (i + 1 < known.size() && std::min(band_outcomes, left) < kOutcomesPerBand) continue;
    std::fill(&factors[start], &factors[i] + 1, 1 + band_unknown / band_known);
    start = i + 1;
    band_outcomes = band_known = band_unknown = 0;
  }
  return factors;
}

void ReweighAmong(Strata& strata, const Strata& unweighted, const auto& alike) {
  const std::vector<Stratum> known =
      StrataWhere(strata, [&](Stratum s) { return alike(s) && s.outcome != Outcome::kNone; });
  const std::vector<Stratum> unknown =
      StrataWhere(strata, [&](Stratum s) { return alike(s) && s.outcome == Outcome::kNone; });
  if (known.empty() || unknown.empty()) return;
  const std::vector<double> factors = BandFactors(
      BucketsOf(unweighted, known), BucketsOf(strata, known), BucketsOf(strata, unknown));
  for (const Stratum stratum : known) strata[stratum] = strata.Reweighed(strata[stratum], factors);
  for (const Stratum stratum : unknown) strata.columns.erase(stratum.column());
}

void SplitUnknown(Strata& strata, uint16_t side, double positive_share) {
  for (const Stratum stratum : StrataWhere(strata, With(side, Outcome::kNone))) {
    strata.Resolve(stratum, Outcome::kPositive, positive_share * strata.Rows(stratum));
    strata.Resolve(stratum, Outcome::kNegative, strata.Rows(stratum));
  }
}

void ScaleWhere(Strata& strata, const auto& wanted, double factor) {
  for (const Stratum stratum : StrataWhere(strata, wanted)) strata[stratum].Scale(factor);
}

// Each row of the audit with the weight 1 + stretch * (1 / rate - 1).
Column Stretched(const Column& plain, const Column& weighted, double stretch) {
  Column column{.stratum = plain.stratum};
  column.Add(plain, 1 - stretch);
  column.Add(weighted, stretch);
  column.weight_squared = Square(1 - stretch) * plain.weight +
                          2 * stretch * (1 - stretch) * weighted.weight +
                          Square(stretch) * weighted.weight_squared;
  return column;
}

// An audit can find fewer positives than are already known. The known ones then stand, with the
// audit's uncertainty.
void KeepKnownPositives(Strata& strata, const Strata& unweighted, uint16_t side) {
  const double known_rows = CountWhere(unweighted, With(side, Outcome::kPositive)).total;
  const Count positives = CountWhere(strata, With(side, Outcome::kPositive));
  const Count negatives = CountWhere(strata, With(side, Outcome::kNegative));
  if (positives.total >= known_rows || negatives.total <= 0) return;
  ScaleWhere(strata, With(side, Outcome::kPositive), 0);
  ScaleWhere(strata, With(side, Outcome::kNegative),
             std::max(0.0, 1 - (known_rows - positives.total) / negatives.total));
  for (const Stratum stratum : StrataWhere(unweighted, With(side, Outcome::kPositive))) {
    Column column = unweighted.columns.at(stratum.column());
    column.weight_squared = column.weight * negatives.weight;
    strata[column.stratum].Add(column);
  }
}

void ReweighSide(Strata& strata, const Strata& unweighted, uint16_t side) {
  for (const bool flagged : {false, true}) {
    const auto alike = [&](Stratum s) {
      return s.side == side && s.flagged == flagged && !s.weighted;
    };
    for (const bool held : {false, true}) {
      ReweighAmong(strata, unweighted, [&](Stratum s) { return alike(s) && s.held == held; });
    }
    ReweighAmong(strata, unweighted, alike);
  }
  // A shadow model's cut-off can leave one end of a side with no outcome.
  const double positives = CountWhere(strata, With(side, Outcome::kPositive)).total;
  const double known = positives + CountWhere(strata, With(side, Outcome::kNegative)).total;
  if (known > 0) SplitUnknown(strata, side, positives / known);
}

}  // namespace

void ReweighByBand(Strata& strata, uint16_t side) { ReweighSide(strata, strata, side); }

void ReweighByAudit(Strata& strata, uint16_t side) {
  const auto plain = [&](Stratum s) { return s.side == side && !s.weighted; };
  const auto twin = [&](Stratum s) { return s.side == side && s.weighted; };
  const auto drawn = [&](Stratum s) { return plain(s) && s.audited; };
  const double drawn_rows = CountWhere(strata, drawn).total;
  const double others = CountWhere(strata, plain).total - drawn_rows;
  const double stood_for = CountWhere(strata, twin).total - drawn_rows;
  const double stretch = others > 0 ? others / stood_for : 0;

  const Strata unweighted = strata;
  for (const Stratum stratum : StrataWhere(strata, plain)) {
    Stratum weighted = stratum;
    weighted.weighted = 1;
    if (stratum.audited) {
      strata[stratum] = Stretched(strata[stratum], strata[weighted], stretch);
    } else {
      strata.columns.erase(stratum.column());
    }
    strata.columns.erase(weighted.column());
  }
  ReweighSide(strata, unweighted, side);
  KeepKnownPositives(strata, unweighted, side);
}

void AssumeShare(Strata& strata, uint16_t side, double share) {
  const double unknown = CountWhere(strata, With(side, Outcome::kNone)).total;
  const double positives = CountWhere(strata, With(side, Outcome::kPositive)).total;
  const double rows =
      unknown + positives + CountWhere(strata, With(side, Outcome::kNegative)).total;
  if (unknown <= 0) return;
  SplitUnknown(strata, side, std::clamp((share * rows - positives) / unknown, 0.0, 1.0));
}

void AddUnreported(Strata& strata, uint16_t side, double share) {
  for (const bool flagged : {false, true}) {
    const auto passed = [&](Outcome outcome) {
      return [=](Stratum s) { return With(side, outcome)(s) && s.flagged == flagged && !s.held; };
    };
    const double positives = CountWhere(strata, passed(Outcome::kPositive)).total;
    const double negatives = CountWhere(strata, passed(Outcome::kNegative)).total;
    if (positives <= 0 || negatives <= 0) continue;
    const double unreported = std::min(negatives, positives / share - positives);
    ScaleWhere(strata, passed(Outcome::kPositive), 1 + unreported / positives);
    ScaleWhere(strata, passed(Outcome::kNegative), 1 - unreported / negatives);
  }
}

}  // namespace hindsight
