#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "lib/sketch/sparse_counts.h"

namespace hindsight {

// A histogram of 64-bit keys, in columns, that drops low bits until at most `capacity` buckets are
// occupied. Up to that many distinct keys it is exact.
//
// Invariant: a count may move between the columns of its bucket, but a bucket never empties for
// good. The level then depends on the set of keys alone, so any two sketches merge, in any order,
// into the sketch of all their keys.
// Error: only the order of keys within a bucket is lost.
// Memory: 16 bytes for each occupied (bucket, column), and up to as much again while adding.
class ScoreSketch {
 public:
  static constexpr uint32_t kFine = 8192;   // All rows of a model.
  static constexpr uint32_t kCoarse = 256;  // A slice value, or a class within one.

  explicit ScoreSketch(uint32_t capacity = 0) : capacity_(capacity) {}

  void Reserve(uint32_t capacity) { capacity_ = std::max(capacity_, capacity); }
  void Add(uint64_t key, uint16_t column, int64_t count) {
    counts_.Add(key >> level_, column, count);
    if (counts_.settled()) Settle();
  }
  // The result has the larger capacity of the two.
  void Merge(const ScoreSketch& other);
  void Settle();
  void MapColumns(const auto& map) { counts_.MapColumns(map); }

  // Once settled: in order, with the bucket as each entry's key.
  std::span<const SparseCounts::Entry> entries() const { return counts_.entries(); }
  int level() const { return level_; }
  bool exact() const { return level_ == 0; }
  uint64_t LowestKey(uint64_t bucket) const { return bucket << level_; }
  uint64_t HighestKey(uint64_t bucket) const { return ((bucket + 1) << level_) - 1; }
  uint64_t MiddleKey(uint64_t bucket) const {
    return LowestKey(bucket) + (uint64_t{1} << level_) / 2;
  }
  size_t memory_bytes() const { return counts_.memory_bytes(); }

  static void Members(auto& self, auto& archive) {
    archive(self.capacity_, self.level_, self.counts_);
    if constexpr (std::remove_cvref_t<decltype(archive)>::kReads) archive.Require(self.level_ < 64);
  }

 private:
  SparseCounts counts_;
  uint32_t capacity_;
  uint8_t level_ = 0;
};

}  // namespace hindsight
