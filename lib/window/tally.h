#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/time.h"
#include "lib/join/stratum.h"
#include "lib/sketch/feature_tally.h"
#include "lib/sketch/fixed.h"
#include "lib/sketch/pair_tally.h"
#include "lib/sketch/row_losses.h"
#include "lib/sketch/score_sketch.h"

namespace hindsight {

inline constexpr int kEntityGroups = 64;
// What a weight of 1 adds to a sketch's `weighted` strata. Elsewhere a row adds 1.
inline constexpr int64_t kSketchWeightOne = 4096;
// Leaves room in fixed point for the squares of large amounts.
inline constexpr double kSquaredAmountUnit = 0x1p30;

// Each sum but `weight_squared` is of a row's weight times the quantity. The losses take a row as
// positive when its outcome is, and as negative otherwise; raw scores leave them and `score` 0.
struct Sums {
  Fixed weight = 0;  // Outside `weighted` strata, the number of rows.
  Fixed weight_squared = 0;
  Fixed amount = 0;
  Fixed amount_squared = 0;  // In units of kSquaredAmountUnit.
  Fixed score = 0;
  Fixed brier = 0;
  Fixed brier_squared = 0;
  Fixed log_loss = 0;
  Fixed log_loss_squared = 0;

  Sums& operator+=(const Sums& other);
  friend bool operator==(const Sums&, const Sums&) = default;
  static void Members(auto& self, auto& archive) {
    archive(self.weight, self.weight_squared, self.amount, self.amount_squared, self.score,
            self.brier, self.brier_squared, self.log_loss, self.log_loss_squared);
  }
};

// Sums by stratum and by tenth of the probability.
class StratumSums {
 public:
  struct Entry {
    uint16_t column = 0;
    uint8_t bin = 0;
    Sums sums;

    static void Members(auto& self, auto& archive) { archive(self.column, self.bin, self.sums); }
  };

  void Add(uint16_t column, uint8_t bin, const Sums& sums);
  void Merge(const StratumSums& other);
  void Settle();  // Drops the entries that have cancelled.

  std::span<const Entry> entries() const { return entries_; }  // By column, then bin.
  // Calls `visit(stratum, rows)` for each entry but the weighted twins.
  void VisitRows(const auto& visit) const {
    for (const Entry& entry : entries_) {
      const Stratum stratum = Stratum::Of(entry.column);
      if (!stratum.weighted) visit(stratum, FromFixed(entry.sums.weight));
    }
  }
  size_t memory_bytes() const { return entries_.capacity() * sizeof(Entry); }
  static void Members(auto& self, auto& archive) { archive(self.entries_); }

 private:
  std::vector<Entry> entries_;
  std::array<uint8_t, size_t{4} * kCalibrationBins> hints_{};  // Last places, by outcome and bin.
};

// The key of Tally::arrivals and Tally::delays: a label source's id in the ledger, and a step.
struct DelayKey {
  uint32_t source = 0;
  uint32_t step = 0;

  uint64_t key() const { return uint64_t{source} << 32 | step; }
  static DelayKey Of(uint64_t key) {
    return {static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key)};
  }
};

// Steps of Tally::delays: seconds, in eight steps to each doubling.
uint32_t DelayStep(Duration delay);
Duration ShortestDelay(uint32_t step);

// Everything counted of one series in one pane, or any sum of such. Every column is a Stratum.
// A tally may also be a difference, with negative counts: merging is exact either way.
struct Tally {
  StratumSums sums;
  ScoreSketch scores;

  // Rows with an outcome, by the first label that gave it. Labels with no time add nothing.
  // `arrivals` steps are hours from the start of the prediction's UTC day to the label, so day
  // panes make a cohort-by-age triangle; a slice's are whole days (multiples of 24) and it has no
  // `delays`.
  SparseCounts arrivals;
  SparseCounts delays;

  SparseCounts
      groups;  // Where `entity` is mapped: by its hashed group, counted as `scores` counts.
  SparseCounts predicted;  // Multiclass: this class's true rows, by the class predicted.

  FeatureTally features;  // Only in a series of features.
  PairTally pair;         // Only in a series of pairs.

  void Merge(const Tally& other);
  // Call before reading or writing. What a snapshot returns is settled.
  void Settle();
  // Moves rows between strata, or drops those mapped to nothing, and settles.
  void MapStrata(const std::function<std::optional<Stratum>(Stratum)>& map);
  size_t memory_bytes() const;

  static void Members(auto& self, auto& archive) {
    archive(self.sums, self.scores, self.arrivals, self.delays, self.groups, self.predicted,
            self.features, self.pair);
  }
};

}  // namespace hindsight
