#include "lib/sketch/pair_tally.h"

#include <algorithm>
#include <utility>

namespace hindsight {
namespace {

// Runs of 1, 2, 4 ... 32 set bits, each followed by as many clear ones.
constexpr uint64_t kRuns[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                              0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

// Moves the upper half of a key to the even bits.
uint64_t SpreadBits(uint64_t key) {
  uint64_t bits = key >> 32;
#pragma GCC unroll 5
  for (int step = 4; step >= 0; --step) bits = (bits | bits << (1 << step)) & kRuns[step];
  return bits;
}

uint64_t GatherBits(uint64_t bits) {
  bits &= kRuns[0];
  for (int step = 0; step < 5; ++step) bits = (bits | bits >> (1 << step)) & kRuns[step + 1];
  return bits << 32;
}

}  // namespace

PairSums& PairSums::operator+=(const PairSums& other) {
  for (const int first : {0, 1}) {
    for (const int second : {0, 1}) by_flags[first][second] += other.by_flags[first][second];
  }
  rose += other.rose;
  fell += other.fell;
  shift += other.shift;
  shift_squared += other.shift_squared;
  brier_change += other.brier_change;
  brier_change_squared += other.brier_change_squared;
  return *this;
}

PairSums& PairTally::SumsOf(uint16_t column) {
  const auto place = std::ranges::lower_bound(sums_, column, {}, &PairSums::column);
  if (place != sums_.end() && place->column == column) return *place;
  return *sums_.insert(place, {.column = column});
}

void PairTally::Add(const PairedRow& row, int sign) {
  scores_[0].Add(row.keys[0], row.column, sign);
  scores_[1].Add(row.keys[1], row.column, sign);
  joint_.Add(SpreadBits(row.keys[0]) | SpreadBits(row.keys[1]) << 1, row.column, sign);

  PairSums& sums = SumsOf(row.column);
  sums.by_flags[row.flagged[0]][row.flagged[1]] += sign;
  sums.rose += row.keys[1] > row.keys[0] ? sign : 0;
  sums.fell += row.keys[1] < row.keys[0] ? sign : 0;
  if (!row.probability) return;
  const double shift = row.scores[1] - row.scores[0];
  const double brier_change = shift * (row.scores[0] + row.scores[1] - (row.positive ? 2 : 0));
  // Conversion rounds toward zero, so a negated term cancels exactly.
  sums.shift += ToFixed(sign * shift);
  sums.shift_squared += ToFixed(sign * shift * shift);
  sums.brier_change += ToFixed(sign * brier_change);
  sums.brier_change_squared += ToFixed(sign * brier_change * brier_change);
}

void PairTally::Merge(const PairTally& other) {
  if (other.empty()) return;
  for (const PairSums& sums : other.sums_) SumsOf(sums.column) += sums;
  scores_[0].Merge(other.scores_[0]);
  scores_[1].Merge(other.scores_[1]);
  joint_.Merge(other.joint_);
}

void PairTally::MapColumns(const std::function<int(uint16_t)>& map) {
  if (empty()) return;
  for (const PairSums& sums : std::exchange(sums_, {})) {
    if (const int column = map(sums.column); column >= 0) SumsOf(column) += sums;
  }
  scores_[0].MapColumns(map);
  scores_[1].MapColumns(map);
  joint_.MapColumns(map);
  Settle();
}

void PairTally::Settle() {
  if (empty()) return;
  std::erase_if(sums_, [](const PairSums& sums) { return sums == PairSums{sums.column}; });
  scores_[0].Settle();
  scores_[1].Settle();
  joint_.Settle();
}

bool PairTally::empty() const {
  return sums_.empty() && scores_[0].entries().empty() && scores_[1].entries().empty() &&
         joint_.entries().empty();
}

size_t PairTally::memory_bytes() const {
  return sums_.capacity() * sizeof(PairSums) + scores_[0].memory_bytes() +
         scores_[1].memory_bytes() + joint_.memory_bytes();
}

PairTally::KeyRange PairTally::KeysOf(uint64_t joint_bucket, size_t model) const {
  return {GatherBits(joint_.LowestKey(joint_bucket) >> model),
          GatherBits(joint_.HighestKey(joint_bucket) >> model) | kRuns[5]};
}

}  // namespace hindsight
