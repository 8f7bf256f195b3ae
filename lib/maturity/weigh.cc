#include "lib/maturity/weigh.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/maturity/corrections.h"
#include "lib/maturity/design_effect.h"
#include "lib/maturity/side_correction.h"

namespace hindsight {
namespace {

using SideMethod = SideSummary::Method;

double& CellOf(Cells& cells, bool flagged, Outcome outcome) {
  if (outcome == Outcome::kPositive) return flagged ? cells.tp : cells.fn;
  return flagged ? cells.fp : cells.tn;
}

// The sides, and a table that has no outcomes yet.
Weighed Unweighed(const Strata& strata, const LabelRules& rules, bool own_rows_tell_thin) {
  Weighed weighed{.table = {.has_amounts = !rules.settings().predictions.amount.empty(),
                            .buckets = strata.axis,
                            .exact = strata.exact,
                            .probability = strata.probability}};
  Table& table = weighed.table;
  SideCounts counts;
  for (const auto& [key, column] : strata.columns) {
    const Stratum stratum = column.stratum;
    if (stratum.weighted || column.weight <= 0) continue;
    table.all_rows += column.weight;
    if (stratum.flagged) table.flagged_rows += column.weight;
    for (size_t i = 0; i < column.buckets.size(); ++i) table.buckets[i].rows += column.buckets[i];
    if (rules.NeedsActing(stratum)) weighed.undefined = kActingUnknown;
    rules.Count(stratum, column.weight, counts);
    own_rows_tell_thin |= stratum.doubtful;
  }
  const SideSet thin = rules.thin() | (own_rows_tell_thin ? ThinSides(counts) : SideSet());
  for (uint16_t side = 0; side < kSideCount; ++side) {
    if (counts[side].rows <= 0) continue;
    weighed.sides.push_back({.side = side,
                             .count = counts[side],
                             .thin = thin[side],
                             .effective_rows = counts[side].with_outcome});
  }
  return weighed;
}

void AddToTable(const Column& column, Outcome outcome, Table& table) {
  double Bucket::*kind = &Bucket::unlabelled;
  if (outcome == Outcome::kPositive) kind = &Bucket::positives;
  if (outcome == Outcome::kNegative) kind = &Bucket::negatives;
  for (size_t i = 0; i < column.buckets.size(); ++i) table.buckets[i].*kind += column.buckets[i];
  if (outcome == Outcome::kNone) return;

  const bool flagged = column.stratum.flagged;
  CellOf(table.cells, flagged, outcome) += column.weight;
  CellOf(table.variances, flagged, outcome) += column.weight_squared;
  CellOf(table.amounts, flagged, outcome) += column.amount;
  CellOf(table.squared_amounts, flagged, outcome) += column.amount_squared;
  table.brier.Add(column.brier);
  table.log_loss.Add(column.log_loss);
  for (size_t i = 0; i < column.bins.size(); ++i) {
    table.bins[i].rows += column.bins[i].weight;
    table.bins[i].score_sum += column.bins[i].score;
    if (outcome == Outcome::kPositive) table.bins[i].positives += column.bins[i].weight;
  }
}

void AddUnknowns(const Column& column, Unknowns& unknowns) {
  CellOf(unknowns.cells, column.stratum.flagged, Outcome::kNone) += column.weight;
  CellOf(unknowns.amounts, column.stratum.flagged, Outcome::kNone) += column.amount;
  unknowns.buckets.resize(column.buckets.size());
  for (size_t i = 0; i < column.buckets.size(); ++i) unknowns.buckets[i] += column.buckets[i];
  for (size_t i = 0; i < column.bins.size(); ++i) {
    unknowns.bins[i].weight += column.bins[i].weight;
    unknowns.bins[i].score += column.bins[i].score;
  }
}

// Fills in the table. Rows with no outcome on a side whose method is kUnknown become unknowns.
void Tabulate(const Strata& strata, const LabelRules& rules, Weighed& weighed) {
  for (const auto& [key, column] : strata.columns) {
    const Stratum stratum = column.stratum;
    if (stratum.weighted || column.weight <= 0 || !rules.IsJudged(stratum)) continue;
    const Outcome outcome = rules.OutcomeOf(stratum);
    AddToTable(column, outcome, weighed.table);
    const auto side = std::ranges::find(weighed.sides, stratum.side, &SideSummary::side);
    if (side == weighed.sides.end()) continue;
    if (outcome != Outcome::kNone) {
      CellOf(side->cells, stratum.flagged, outcome) += column.weight;
      CellOf(side->variances, stratum.flagged, outcome) += column.weight_squared;
      weighed.groups.resize(std::max(weighed.groups.size(), column.groups.size()));
      for (size_t i = 0; i < column.groups.size(); ++i) {
        CellOf(weighed.groups[i], stratum.flagged, outcome) += column.groups[i];
      }
      continue;
    }
    CellOf(side->unknown, stratum.flagged, outcome) += column.weight;
    if (side->method != SideMethod::kUnknown) continue;
    Unknowns& unknowns = weighed.unknowns;
    AddUnknowns(column, unknowns);
    if (!side->thin) continue;
    (stratum.flagged ? unknowns.flagged_reason : unknowns.unflagged_reason) =
        fmt::format("too few rows of the side {} have an outcome", rules.SideName(side->side));
  }
  weighed.independent = weighed.table.variances;
  AllowForClusters(weighed);
}

// Whether positives that nobody reports pass for negatives on this side.
bool ReliesOnReports(const LabelRules& rules, const SideSummary& side) {
  const bool audited = side.method == SideMethod::kAudit;
  if (side.side != kUnflaggedSide || audited || side.method == SideMethod::kAssumed) return false;
  return rules.SilenceIsNegative(Stratum()) || rules.settings().labels.reported_share;
}

// The range that the user states for a side, if it applies.
std::optional<Range> StatedRange(const LabelRules& rules, const SideSummary& side) {
  if (side.method == SideMethod::kAssumed) return rules.assumed(side.side);
  if (ReliesOnReports(rules, side)) return rules.settings().labels.reported_share;
  return std::nullopt;
}

// Completes the weighing with the ranges of the flagged sides, and that of the unflagged one, each
// at a place from 0, its low end, to 1.
Weighed AtStatedRanges(Strata strata, const LabelRules& rules, Weighed weighed,
                       double flagged_place, double unflagged_place) {
  for (const SideSummary& side : weighed.sides) {
    const std::optional<Range> range = StatedRange(rules, side);
    if (!range) continue;
    const double share = std::lerp(range->low, range->high,
                                   side.side == kUnflaggedSide ? unflagged_place : flagged_place);
    if (side.method == SideMethod::kAssumed) {
      AssumeShare(strata, side.side, share);
    } else {
      AddUnreported(strata, side.side, share);
    }
  }
  Tabulate(strata, rules, weighed);
  return weighed;
}

// Audit rates often fall with the score, and then the few lowest rows carry most of the noise.
void NoteRowWeights(const Strata& corrected, std::span<const double> standing, Table& table) {
  std::vector<double> weights(standing.size());
  for (const auto& [key, column] : corrected.columns) {
    if (column.stratum.weighted) continue;
    std::ranges::transform(column.buckets, weights, weights.begin(), std::plus());
  }
  table.uneven = true;
  for (size_t i = 0; i < standing.size(); ++i) {
    if (standing[i] > 0) table.buckets[i].row_weight = std::max(weights[i] / standing[i], 1.0);
  }
}

std::string Percentages(Range range) {
  if (range.low == range.high) return fmt::format("{:g}%", 100 * range.low);
  return fmt::format("{:g}% to {:g}%", 100 * range.low, 100 * range.high);
}

void NoteAssumption(const LabelRules& rules, const SideSummary& side, Weighed& weighed) {
  const std::string& name = rules.SideName(side.side);
  const std::optional<Range> range = StatedRange(rules, side);
  weighed.reported_only |= ReliesOnReports(rules, side) && !range;
  if (side.method == SideMethod::kAssumed) {
    weighed.notes.push_back(
        fmt::format("Assumes that {} of the side {} are positive.", Percentages(*range), name));
  } else if (range) {
    weighed.notes.push_back(
        fmt::format("Assumes that {} of missed positives are reported.", Percentages(*range)));
  } else if (side.method == SideMethod::kAudit) {
    weighed.notes.push_back(
        fmt::format("The side {} is judged by its audit, which is worth {:.0f} plain rows.", name,
                    side.effective_rows));
  } else if (side.method == SideMethod::kUnknown && !side.thin) {
    weighed.notes.push_back(fmt::format(
        "No row of the side {} has an outcome: intervals allow for any it may have.", name));
  }
}

}  // namespace

RowCounts CountPlainRows(const Strata& strata, const LabelRules& rules) {
  RowCounts counts;
  for (const auto& [key, column] : strata.columns) {
    if (column.stratum.weighted || !rules.InPopulation(column.stratum)) continue;
    const Outcome outcome = rules.OutcomeOf(column.stratum);
    counts.rows += column.weight;
    if (outcome == Outcome::kExcluded) counts.excluded += column.weight;
    if (outcome == Outcome::kNone) counts.unlabelled += column.weight;
  }
  return counts;
}

Weighed WeighObserved(const Strata& strata, const LabelRules& rules) {
  Weighed weighed = Unweighed(strata, rules, /*own_rows_tell_thin=*/false);
  for (SideSummary& side : weighed.sides) {
    if (side.thin && side.count.share() < 1) side.method = SideMethod::kUnknown;
  }
  weighed.reported_only = rules.SilenceIsNegative(Stratum());
  Tabulate(strata, rules, weighed);
  return weighed;
}

Weighed WeighMature(Strata strata, const LabelRules& rules) {
  Weighed counted = Unweighed(strata, rules, /*own_rows_tell_thin=*/true);
  std::erase_if(strata.columns,
                [&](const auto& entry) { return !rules.IsJudged(entry.second.stratum); });
  const bool has_audit = !rules.settings().labels.audit.empty();
  std::vector<double> standing(has_audit ? strata.axis.size() : 0);
  std::vector<double> flagged_ends = {0};
  std::vector<double> unflagged_ends = {0};
  for (SideSummary& side : counted.sides) {
    CorrectSide(strata, rules, side, standing);
    NoteAssumption(rules, side, counted);
    const std::optional<Range> range = StatedRange(rules, side);
    if (!range || range->low == range->high) continue;
    (side.side == kUnflaggedSide ? unflagged_ends : flagged_ends) = {0, 1};
  }
  if (has_audit) NoteRowWeights(strata, standing, counted.table);
  if (flagged_ends.size() * unflagged_ends.size() == 1) {
    return AtStatedRanges(std::move(strata), rules, std::move(counted), 0, 0);
  }
  Weighed weighed = AtStatedRanges(strata, rules, counted, 0.5, 0.5);
  for (const double flagged : flagged_ends) {
    for (const double unflagged : unflagged_ends) {
      weighed.extremes.push_back(AtStatedRanges(strata, rules, counted, flagged, unflagged).table);
    }
  }
  return weighed;
}

}  // namespace hindsight
