#include "lib/maturity/expectation.h"

#include <algorithm>
#include <numeric>

#include "lib/maturity/corrections.h"

namespace hindsight {
namespace {

// Leaves the rows that are judged, all without an outcome.
std::vector<Stratum> ForgetOutcomes(Strata& strata, const LabelRules& rules) {
  std::erase_if(strata.columns, [](const auto& entry) { return entry.second.stratum.weighted; });
  const auto judged = [&] {
    return StrataWhere(strata, [&](Stratum s) { return rules.IsJudged(s); });
  };
  for (const Stratum stratum : judged())
    strata.Resolve(stratum, Outcome::kNone, strata.Rows(stratum));
  for (auto& [key, column] : strata.columns) column.groups.clear();
  return judged();
}

}  // namespace

absl::StatusOr<ScoreMeaning> ScoreMeaning::Learn(Strata mature, const LabelRules& rules) {
  constexpr double kLeastRows = 10;
  // Rows whose reports may have been lost would only leave their side without outcomes.
  std::erase_if(mature.columns, [&](const auto& entry) {
    return entry.second.stratum.doubtful && rules.SilenceIsNegative(entry.second.stratum);
  });
  const Weighed weighed = WeighMature(mature, rules);
  for (const std::string* reason :
       {&weighed.undefined, &weighed.unknowns.unflagged_reason, &weighed.unknowns.flagged_reason}) {
    if (!reason->empty()) return absl::FailedPreconditionError(*reason);
  }
  ScoreMeaning meaning;
  meaning.cells_ = weighed.table.cells;
  meaning.variances_ = weighed.table.variances;
  meaning.reported_only_ = weighed.reported_only;
  meaning.notes_ = weighed.notes;
  if (meaning.rows_of_rarer_class() < kLeastRows) {
    return absl::FailedPreconditionError("the model has too few mature rows to calibrate on");
  }
  ASSIGN_OR_RETURN(meaning.map_, FitRecalibration(weighed.table, Recalibration::Method::kIsotonic));
  for (const bool flagged : {false, true}) {
    Strata part = mature;
    std::erase_if(part.columns,
                  [&](const auto& entry) { return entry.second.stratum.flagged != flagged; });
    const auto map = FitRecalibration(WeighMature(std::move(part), rules).table,
                                      Recalibration::Method::kIsotonic);
    if (map.ok()) meaning.maps_by_flag_[flagged] = *map;
  }
  return meaning;
}

double ScoreMeaning::ChanceAt(double score, bool flagged) const {
  const std::optional<Recalibration>& own = maps_by_flag_[flagged];
  // After the threshold has moved, such rows may never have had this score.
  const bool seen = own && own->knots.front().score <= score && score <= own->knots.back().score;
  return (seen ? *own : map_)(score);
}

double ScoreMeaning::rows_of_rarer_class() const {
  const auto worth = [](double rows, double variance) {
    return variance > 0 ? rows * rows / variance : 0;
  };
  return std::min(worth(cells_.tp + cells_.fn, variances_.tp + variances_.fn),
                  worth(cells_.fp + cells_.tn, variances_.fp + variances_.tn));
}

Weighed ScoreMeaning::Expect(Strata fresh, const LabelRules& rules) const {
  std::array<std::vector<double>, 2> by_flag;
  for (const bool flagged : {false, true}) {
    for (const Bucket& bucket : fresh.axis)
      by_flag[flagged].push_back(ChanceAt(bucket.score, flagged));
  }
  for (const Stratum stratum : ForgetOutcomes(fresh, rules)) {
    const std::vector<double>& chances = by_flag[stratum.flagged];
    const std::vector<double>& rows = fresh[stratum].buckets;
    const double positives = std::transform_reduce(rows.begin(), rows.end(), chances.begin(), 0.0);
    fresh.Resolve(stratum, Outcome::kPositive, positives, chances);
    fresh.Resolve(stratum, Outcome::kNegative, fresh.Rows(stratum));
  }
  Weighed weighed = WeighObserved(fresh, rules);
  weighed.reported_only = reported_only_;
  weighed.notes = notes_;
  weighed.sides.clear();
  // A cell is known no better than the same cell of the mature rows.
  for (double Cells::*cell : kEachCell) {
    if (cells_.*cell <= 0) continue;
    weighed.table.variances.*cell +=
        Square(weighed.table.cells.*cell / cells_.*cell) * variances_.*cell;
  }
  return weighed;
}

}  // namespace hindsight
