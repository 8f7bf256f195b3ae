#include "lib/window/row_count.h"

#include <algorithm>
#include <cmath>

#include "lib/sketch/row_losses.h"

namespace hindsight {
namespace {

// Keeps squared weights within the fixed-point range.
constexpr double kLeastAuditRate = 1e-6;
constexpr double kLargestSquare = 1e24;  // Of an amount, likewise.

}  // namespace

RowCount::RowCount(const KeptPrediction& row, double score, const Standing& standing,
                   const ScoreScale& scale, int sign)
    : stratum_(standing.stratum),
      sign_(sign),
      group_(row.group),
      key_(scale.Key(score)),
      audit_rate_(standing.audit_rate),
      amount_(row.amount) {
  if (scale.probability()) {
    probability_ = scale.Oriented(score);
    const RowLosses losses = LossesOf(probability_, stratum_.outcome == Outcome::kPositive);
    brier_ = losses.brier;
    log_loss_ = losses.log_loss;
    bin_ = CalibrationBinOf(probability_);
  }
  sums_ = Weighed(1);
  if (standing.first_label != kNever) {
    const Time arrived = std::max(standing.first_label, row.time);
    arrival_ = {standing.source, static_cast<uint32_t>((arrived - Floor(row.time, kDay)) / kHour)};
    delay_ = {standing.source, DelayStep(arrived - row.time)};
  }
}

[[gnu::always_inline]] inline Sums RowCount::Weighed(double weight) const {
  const double signed_weight = sign_ * weight;
  return {.weight = ToFixed(signed_weight),
          .weight_squared = ToFixed(signed_weight * weight),
          .amount = ToFixed(signed_weight * amount_),
          .amount_squared = ToFixed(signed_weight * std::min(amount_ * amount_, kLargestSquare) /
                                    kSquaredAmountUnit),
          .score = ToFixed(signed_weight * probability_),
          .brier = ToFixed(signed_weight * brier_),
          .brier_squared = ToFixed(signed_weight * brier_ * brier_),
          .log_loss = ToFixed(signed_weight * log_loss_),
          .log_loss_squared = ToFixed(signed_weight * log_loss_ * log_loss_)};
}

void RowCount::AddTo(Tally& tally, bool sliced) const {
  const uint16_t column = stratum_.column();
  tally.sums.Add(column, bin_, sums_);
  tally.scores.Add(key_, column, sign_);
  if (group_ != 0) tally.groups.Add(group_ - 1, column, sign_);
  if (stratum_.audited) AddWeighted(tally);
  if (!arrival_) return;
  if (sliced) {
    tally.arrivals.Add(DelayKey{arrival_->source, arrival_->step / 24 * 24}.key(), column, sign_);
  } else {
    tally.arrivals.Add(arrival_->key(), column, sign_);
    tally.delays.Add(delay_.key(), column, sign_);
  }
}

void RowCount::AddWeighted(Tally& tally) const {
  Stratum twin = stratum_;
  twin.weighted = 1;
  const double weight = 1 / std::max(audit_rate_, kLeastAuditRate);
  const int64_t count = sign_ * std::llround(weight * kSketchWeightOne);
  tally.sums.Add(twin.column(), bin_, Weighed(weight));
  tally.scores.Add(key_, twin.column(), count);
  if (group_ != 0) tally.groups.Add(group_ - 1, twin.column(), count);
}

}  // namespace hindsight
