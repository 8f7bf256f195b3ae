#include "lib/sketch/score_sketch.h"

#include <algorithm>
#include <array>
#include <bit>

namespace hindsight {

void ScoreSketch::Merge(const ScoreSketch& other) {
  Reserve(other.capacity_);
  if (other.entries().empty()) return;
  if (level_ < other.level_) {
    counts_.DropLowBits(other.level_ - level_);
    level_ = other.level_;
  }
  if (level_ == other.level_) {
    counts_.Merge(other.counts_);
  } else {
    SparseCounts coarser = other.counts_;
    coarser.DropLowBits(level_ - other.level_);
    counts_.Merge(coarser);
  }
  if (counts_.settled()) Settle();
}

void ScoreSketch::Settle() {
  counts_.Settle();
  const auto all = entries();
  if (all.size() <= capacity_) return;

  // Neighbours fall into one bucket once as many bits go as their difference is wide.
  std::array<size_t, 65> neighbours_by_width{};
  for (size_t i = 1; i < all.size(); ++i)
    ++neighbours_by_width[std::bit_width(all[i].key ^ all[i - 1].key)];
  int bits = 0;
  for (size_t buckets = all.size() - neighbours_by_width[0]; buckets > std::max(capacity_, 2U);) {
    buckets -= neighbours_by_width[++bits];
  }
  if (bits == 0) return;
  counts_.DropLowBits(bits);
  level_ += bits;
}

}  // namespace hindsight
