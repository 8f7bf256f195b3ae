#include "lib/maturity/read_history.h"

#include <algorithm>
#include <cmath>

namespace hindsight {
namespace {

// Replaces sorted scores by evenly spaced quantiles of the same total weight.
void ThinToQuantiles(std::vector<KeyWeight>& scores) {
  constexpr size_t kQuantiles = 32;
  if (scores.size() <= kQuantiles) return;
  double total = 0;
  for (const KeyWeight& score : scores) total += score.weight;
  const double step = total / kQuantiles;
  std::vector<KeyWeight> quantiles;
  double seen = 0;
  for (const KeyWeight& score : scores) {
    seen += score.weight;
    while ((quantiles.size() + 0.5) * step < seen) quantiles.push_back({score.key, step});
  }
  scores = std::move(quantiles);
}

class HistoryReader {
 public:
  HistoryReader(const MonitorSnapshot& monitor, const LabelRules& rules, History& history)
      : rules_(rules),
        history_(history),
        now_(monitor.as_of()),
        young_from_(now_ - monitor.settings().labels.horizon - 30 * kDay) {}

  void Add(Span pane, const Tally& tally) {
    const size_t cohort = history_.CohortFrom(pane.from + Duration(1)) - 1;
    AddRows(tally, cohort);
    AddArrivals(tally, cohort, Floor(pane.from, kDay));
    if (pane.from >= young_from_) AddScores(tally.scores, cohort);
    if (pane.to <= now_ - kFineDelays && pane.from >= now_ - 30 * kDay) AddFineDelays(tally);
  }

 private:
  bool Counts(Stratum stratum) const {
    return !stratum.weighted && !stratum.doubtful && rules_.IsJudged(stratum);
  }

  static LabelKind KindOf(Stratum stratum, DelayKey key) {
    return {{key.source, stratum.side}, stratum.outcome, stratum.audited != 0};
  }

  void AddRows(const Tally& tally, size_t cohort) {
    for (const auto& [column, bin, sums] : tally.sums.entries()) {
      const Stratum stratum = Stratum::Of(column);
      if (!Counts(stratum)) continue;
      GroupHistory& group = history_.Group(RowGroup::Of(stratum));
      const double rows = FromFixed(sums.weight);
      group.silence_is_negative = rules_.SilenceIsNegative(stratum);
      group.rows[cohort] += rows;
      if (stratum.outcome == Outcome::kNone) group.silent[cohort] += rows;
      if (stratum.outcome != Outcome::kPositive) continue;
      group.positives += rows;
      group.positive_amount += FromFixed(sums.amount);
    }
  }

  void AddArrivals(const Tally& tally, size_t cohort, Time day) {
    for (const SparseCounts::Entry& entry : tally.arrivals.entries()) {
      const Stratum stratum = Stratum::Of(entry.column);
      if (!Counts(stratum)) continue;
      const DelayKey key = DelayKey::Of(entry.key);
      // A label stamped a little ahead of the clock has come all the same.
      const Time hour = Floor(std::min(day + key.step * kHour, now_ - Duration(1)), kHour);
      history_.AddLabels(RowGroup::Of(stratum), KindOf(stratum, key), cohort, hour, entry.count);
    }
  }

  void AddScores(const ScoreSketch& sketch, size_t cohort) {
    std::map<RowGroup, std::vector<KeyWeight>> found;
    for (const SparseCounts::Entry& entry : sketch.entries()) {
      const Stratum stratum = Stratum::Of(entry.column);
      if (stratum.outcome != Outcome::kPositive || !Counts(stratum)) continue;
      found[RowGroup::Of(stratum)].push_back(
          {sketch.MiddleKey(entry.key), static_cast<double>(entry.count)});
    }
    for (auto& [group, scores] : found) {
      ThinToQuantiles(scores);
      std::vector<KeyWeight>& kept = history_.Group(group).positive_scores[cohort];
      kept.insert(kept.end(), scores.begin(), scores.end());
    }
  }

  void AddFineDelays(const Tally& tally) {
    const uint32_t end = DelayStep(kFineDelays);
    for (const SparseCounts::Entry& entry : tally.delays.entries()) {
      const Stratum stratum = Stratum::Of(entry.column);
      const DelayKey key = DelayKey::Of(entry.key);
      if (key.step >= end || !Counts(stratum)) continue;
      history_.fine_delays[KindOf(stratum, key)][key.step] += entry.count;
    }
  }

  const LabelRules& rules_;
  History& history_;
  Time now_;
  Time young_from_;
};

}  // namespace

absl::StatusOr<History> ReadHistory(const MonitorSnapshot& monitor, const LabelRules& rules,
                                    const Selection& selection, Time from,
                                    std::span<const Time> cuts) {
  const Time now = monitor.as_of();
  from = Floor(std::min(std::max(from, monitor.ledger().predictions.earliest), now), kDay);
  History history(from, now, cuts);
  HistoryReader reader(monitor, rules, history);
  RETURN_IF_ERROR(monitor.Visit(selection, {from, now},
                                [&](Span pane, const Tally& tally) { reader.Add(pane, tally); }));
  history.Accumulate();
  const std::vector<SourceLedger>& sources = monitor.ledger().sources;
  for (uint32_t source = 0; source < sources.size(); ++source) {
    if (sources[source].latest != kNever) history.source_latest[source] = sources[source].latest;
  }
  return history;
}

}  // namespace hindsight
