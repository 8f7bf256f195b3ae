#include "lib/maturity/worst_case.h"

#include <algorithm>
#include <cmath>

#include "lib/sketch/row_losses.h"

namespace hindsight {
namespace {

void AddCorner(Cells& cells, const Cells& unknown, bool flagged_positive, bool others_positive) {
  (flagged_positive ? cells.tp : cells.fp) += unknown.fp;
  (others_positive ? cells.fn : cells.tn) += unknown.tn;
}

// Gives each unknown row, and each bin, the outcomes that suit the scores best, or worst.
void AddCalibration(const Table& table, const Unknowns& unknowns, bool best, Table& corner) {
  for (size_t i = 0; i < unknowns.buckets.size(); ++i) {
    if (unknowns.buckets[i] <= 0) continue;
    const double score = table.buckets[i].score;
    const RowLosses losses = LossesOf(score, (score >= 0.5) == best);
    corner.brier.sum += unknowns.buckets[i] * losses.brier;
    corner.log_loss.sum += unknowns.buckets[i] * losses.log_loss;
  }
  for (size_t i = 0; i < corner.bins.size(); ++i) {
    CalibrationBin& bin = corner.bins[i];
    const double least = bin.positives;
    const double most = least + unknowns.bins[i].weight;
    bin.rows += unknowns.bins[i].weight;
    bin.score_sum += unknowns.bins[i].score;
    const double farthest = bin.score_sum > (least + most) / 2 ? least : most;
    bin.positives = best ? std::clamp(bin.score_sum, least, most) : farthest;
  }
}

void Include(Estimate& bounds, double value) {
  bounds.lower = std::min(value, bounds.lower.value_or(value));
  bounds.upper = std::max(value, bounds.upper.value_or(value));
}

}  // namespace

WorstCase::WorstCase(const Table& table, const Unknowns& unknowns)
    : table_(table), unknowns_(unknowns) {
  for (size_t i = 0; i < corners_.size(); ++i) {
    Table& corner = corners_[i] = WithoutBuckets(table);
    AddCorner(corner.cells, unknowns.cells, i < 2, i % 2 == 0);
    AddCorner(corner.amounts, unknowns.amounts, i < 2, i % 2 == 0);
    corner.variances = corner.cells;
    if (table.probability) AddCalibration(table, unknowns, i < 2, corner);
  }
}

Estimate WorstCase::Bounds(const Metric& metric) const {
  if (metric.key == "auc") return AucBounds();
  // These two have no simple extremes, so they get their whole range.
  if (metric.key == "average_precision") return {.lower = 0, .upper = 1};
  if (metric.key == "brier_resolution" && table_.probability) return {.lower = 0, .upper = 0.25};
  if (!metric.from_cells) return {};
  Estimate bounds = OverCorners(metric);
  if (metric.key == "brier_uncertainty" && bounds.upper) {
    const Estimate prevalence = OverCorners(*FindMetric("prevalence"));
    if (prevalence.lower < 0.5 && prevalence.upper > 0.5) bounds.upper = 0.25;
  }
  return bounds;
}

Estimate WorstCase::OverCorners(const Metric& metric) const {
  Estimate bounds;
  bool unbounded = false;
  for (const Table& corner : corners_) {
    const std::optional<double> value = Compute(metric, corner).value;
    if (value) Include(bounds, *value);
    unbounded |= !value && std::isinf(metric.limits.most);  // A zero denominator.
  }
  if (unbounded) bounds.upper.reset();
  return bounds;
}

// Ranks do not depend on outcomes, so with k more positives the AUC is highest when they are the k
// top unknown rows, and lowest when they are the bottom ones. This tries each k from both ends.
Estimate WorstCase::AucBounds() const {
  const size_t size = table_.buckets.size();
  std::vector<double> ranks(size);
  double rows = 0;
  double known_positives = 0;
  double known_rank_sum = 0;
  for (size_t i = 0; i < size; ++i) {
    const Bucket& bucket = table_.buckets[i];
    const double here = bucket.positives + bucket.negatives + unknowns_.buckets[i];
    ranks[i] = rows + here / 2;
    rows += here;
    known_positives += bucket.positives;
    known_rank_sum += bucket.positives * ranks[i];
  }
  Estimate bounds;
  const double longest_step = std::max(1.0, (unknowns_.cells.fp + unknowns_.cells.tn) / 1024);
  for (const bool from_top : {false, true}) {
    double positives = known_positives;
    double rank_sum = known_rank_sum;
    const auto try_here = [&] {
      const double pairs = positives * (rows - positives);
      if (pairs < 0.5) return;
      Include(bounds, std::clamp((rank_sum - positives * positives / 2) / pairs, 0.0, 1.0));
    };
    try_here();
    for (size_t place = 0; place < size; ++place) {
      const size_t i = from_top ? size - 1 - place : place;
      for (double left = unknowns_.buckets[i]; left > 0;) {
        // Short steps while a class is small, where one row moves the AUC most.
        const double smaller_class = std::min(positives, rows - positives);
        const double step = std::min(left, std::clamp(smaller_class / 64, 1.0, longest_step));
        positives += step;
        rank_sum += step * ranks[i];
        left -= step;
        try_here();
      }
    }
  }
  return bounds;
}

void Cover(Estimate& estimate, const Estimate& other) {
  const auto stretch = [](std::optional<double>& end, std::optional<double> to, auto pick) {
    end = end && to ? std::optional(pick(*end, *to)) : std::nullopt;
  };
  stretch(estimate.lower, other.lower, std::ranges::min);
  stretch(estimate.upper, other.upper, std::ranges::max);
}

Table WithoutBuckets(const Table& table) {
  return {.cells = table.cells,
          .variances = table.variances,
          .amounts = table.amounts,
          .squared_amounts = table.squared_amounts,
          .has_amounts = table.has_amounts,
          .all_rows = table.all_rows,
          .flagged_rows = table.flagged_rows,
          .probability = table.probability,
          .bins = table.bins,
          .brier = table.brier,
          .log_loss = table.log_loss};
}

}  // namespace hindsight
