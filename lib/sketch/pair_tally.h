#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lib/sketch/fixed.h"
#include "lib/sketch/score_sketch.h"

namespace hindsight {

// One id that two models scored.
struct PairedRow {
  std::array<uint64_t, 2> keys;  // By ScoreScale::Key.
  std::array<double, 2> scores;  // By ScoreScale::Oriented.
  std::array<bool, 2> flagged;
  bool probability;
  bool positive;
  uint16_t column;  // The first model's stratum. Labels change it; a pair itself is never removed.

  friend bool operator==(const PairedRow&, const PairedRow&) = default;
};

// The exact sums of one stratum. Changes are from the first model to the second.
struct PairSums {
  uint16_t column = 0;
  std::array<std::array<int64_t, 2>, 2> by_flags = {};  // [first flagged][second flagged]
  int64_t rose = 0;
  int64_t fell = 0;
  Fixed shift = 0;  // Of the probability. Raw scores leave these four 0.
  Fixed shift_squared = 0;
  Fixed brier_change = 0;
  Fixed brier_change_squared = 0;

  PairSums& operator+=(const PairSums& other);
  friend bool operator==(const PairSums&, const PairSums&) = default;
  static void Members(auto& self, auto& archive) {
    archive(self.column, self.by_flags, self.rose, self.fell, self.shift, self.shift_squared,
            self.brier_change, self.brier_change_squared);
  }
};

// Mergeable summaries of the ids that two models both scored: exact sums, a sketch of each model's
// scores, and a joint sketch for the covariance of their AUCs.
//
// The joint key interleaves the upper halves of the two keys (a Z-order curve), so dropping its low
// bits coarsens each axis in turn and ScoreSketch's guarantees carry over to the plane.
class PairTally {
 public:
  // The keys of one model that a bucket of the joint sketch spans, both included.
  struct KeyRange {
    uint64_t lowest;
    uint64_t highest;
  };

  void Add(const PairedRow& row, int sign);
  void Merge(const PairTally& other);
  // Rewrites each column, and settles. Rows mapped to a negative number go.
  void MapColumns(const std::function<int(uint16_t)>& map);
  void Settle();
  size_t memory_bytes() const;
  bool empty() const;

  std::span<const PairSums> sums() const { return sums_; }  // By column.
  const ScoreSketch& scores(size_t model) const { return scores_[model]; }
  const ScoreSketch& joint() const { return joint_; }
  KeyRange KeysOf(uint64_t joint_bucket, size_t model) const;

  static void Members(auto& self, auto& archive) {
    // Most tallies hold no pairs, and then take one byte.
    bool used = !self.empty();
    archive(used);
    if (used) archive(self.sums_, self.scores_, self.joint_);
  }

 private:
  PairSums& SumsOf(uint16_t column);

  std::vector<PairSums> sums_;
  std::array<ScoreSketch, 2> scores_ = {ScoreSketch(ScoreSketch::kFine),
                                        ScoreSketch(ScoreSketch::kFine)};
  ScoreSketch joint_{ScoreSketch::kFine};
};

}  // namespace hindsight
