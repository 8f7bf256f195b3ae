#include "lib/analysis/review_capacity.h"

#include <algorithm>
#include <map>

#include "lib/analysis/periods.h"
#include "lib/maturity/weigh.h"
#include "lib/stats/variance_walk.h"

namespace hindsight {
namespace {

void AddShare(const Bucket& from, double share, Bucket& to) {
  to.positives += share * from.positives;
  to.negatives += share * from.negatives;
  to.unlabelled += share * from.unlabelled;
  to.rows += share * from.rows;
}

}  // namespace

absl::StatusOr<DailyReview> DailyReview::Of(const MonitorSnapshot& monitor, const LabelRules& rules,
                                            const Selection& selection, Span span,
                                            const Window& window, double rows_a_day,
                                            const std::vector<Bucket>& buckets) {
  const bool one_batch = window.length && *window.length <= kDay;
  std::map<Time, double> days_by_start;
  RETURN_IF_ERROR(monitor.Visit(selection, span, [&](Span pane, const Tally&) {
    if (one_batch) {
      days_by_start[span.from] = ToDays(*window.length);
    } else if (pane.from == kNever) {  // Rows too old to be kept by day.
      days_by_start[kNever] = std::max(1.0, DaysCovered(monitor, selection.model, pane));
    } else {
      days_by_start[std::max(span.from, Floor(pane.from, kDay))] = 1;
    }
  }));

  DailyReview review;
  for (const Bucket& bucket : buckets) review.all_.push_back({.lowest = bucket.lowest});
  review.reviewed_ = review.all_;
  for (const auto& [start, days] : days_by_start) {
    const Time end = one_batch ? span.to : std::min(span.to, Floor(start, kDay) + kDay);
    ASSIGN_OR_RETURN(const Tally tally, monitor.Read(selection, {start, end}));
    review.AddBatch(WeighObserved(Strata::Of(tally, monitor.settings()), rules).table,
                    rows_a_day * days);
  }
  return review;
}

void DailyReview::AddBatch(const Table& batch, double capacity) {
  if (all_.empty()) return;
  // The batch's buckets are at least as fine as the span's, so each lies within one of those.
  size_t place = all_.size() - 1;
  for (size_t i = batch.buckets.size(); i-- > 0;) {
    const Bucket& bucket = batch.buckets[i];
    if (bucket.rows <= 0) continue;
    while (place > 0 && all_[place].lowest > bucket.score) --place;
    const double taken = std::min(capacity, bucket.rows);
    capacity -= taken;
    AddShare(bucket, 1, all_[place]);
    AddShare(bucket, taken / bucket.rows, reviewed_[place]);
  }
}

CutOff DailyReview::operator()(const Table& table) const {
  VarianceWalk of_positives(table, &Bucket::positives);
  VarianceWalk of_negatives(table, &Bucket::negatives);
  CutOff cut;
  for (size_t i = 0; i < std::min(all_.size(), table.buckets.size()); ++i) {
    const Bucket& bucket = table.buckets[i];
    const auto share = [&](double Bucket::*kind) {
      if (all_[i].*kind <= 0) kind = &Bucket::rows;
      return all_[i].*kind > 0 ? reviewed_[i].*kind / all_[i].*kind : 0;
    };
    const auto add = [&](Cells& cells, double positives, double negatives) {
      cells.tp += positives * share(&Bucket::positives);
      cells.fn += positives * (1 - share(&Bucket::positives));
      cells.fp += negatives * share(&Bucket::negatives);
      cells.tn += negatives * (1 - share(&Bucket::negatives));
    };
    add(cut.cells, bucket.positives, bucket.negatives);
    add(cut.variances, of_positives.Next(bucket), of_negatives.Next(bucket));
    cut.flagged_rows += reviewed_[i].rows;
    cut.flagged_unlabelled += bucket.unlabelled * share(&Bucket::unlabelled);
  }
  return cut;
}

}  // namespace hindsight
