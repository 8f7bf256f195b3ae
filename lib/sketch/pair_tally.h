#pragma once

#include <array>
#include <cstdint>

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

// Mergeable summaries of the ids that two models both scored.
class PairTally {
 public:
  void Add(const PairedRow&, int /*sign*/) {}
  void Merge(const PairTally&) {}
  void MapColumns(const auto&) {}
  void Settle() {}
  size_t memory_bytes() const { return 0; }

  static void Members(auto&, auto&) {}
};

}  // namespace hindsight
