#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "daemon/store/generation.h"

namespace hindsight {

// A generation's blocked Bloom filter: four bits of one 64-bit word for each row.
//
// Error: it never denies a row that is there, and admits 0.5% of the others.
// Memory: two bytes a row. Words are in order of key, so each fold halves it by joining neighbours,
// and raises that share to about 3%, 18%, 55% and 90%. On disk it is always whole.
class RowFilter {
 public:
  static constexpr uint64_t kWordsInPage = kRowsInPage / 4;

  static absl::StatusOr<RowFilter> Load(const Database& database, uint16_t shard,
                                        const Generation& generation, int folds);

  static uint64_t BitsOf(const RowKey& key) {
    const auto bit = [&](int from) { return uint64_t{1} << (key.low >> from & 63); };
    return bit(58) | bit(52) | bit(46) | bit(40);
  }
  // Refills `admitted` with the keys that the generation may hold.
  void Sift(std::span<const RowKey> keys, std::vector<RowKey>& admitted) const;

  static uint64_t Bytes(const Generation& generation, int folds);
  int folds() const { return folds_; }

 private:
  std::vector<uint64_t> words_;
  uint64_t whole_words_ = 0;
  int folds_ = 0;
};

// How often to fold each generation's filter so that all fit in `bytes`, with few wasted reads.
std::vector<int> PlanFolds(std::span<const Generation> generations, uint64_t bytes);

}  // namespace hindsight
