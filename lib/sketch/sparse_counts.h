#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/base/bytes.h"

namespace hindsight {

// Signed counts by (key, column). Adding appends, and an occasional sort folds the additions in,
// so updates scattered over many tables stay cheap and a merge is one linear pass.
class SparseCounts {
 public:
  struct Entry {
    uint64_t key;
    uint64_t column : 16;
    int64_t count : 48;
  };

  void Add(uint64_t key, uint16_t column, int64_t count) {
    entries_.push_back({key, column, count});
    if (entries_.size() >= 2 * settled_ + kLeastPending) Settle();
  }
  void Merge(const SparseCounts& other);

  // Sorts by key and column, adds up repeats and drops zeros.
  void Settle();
  bool settled() const { return settled_ == entries_.size(); }

  // Divides every key by 2^bits, and settles.
  void DropLowBits(int bits);

  // Rewrites each column, and settles. Entries mapped to a negative number go.
  void MapColumns(const auto& map) {
    for (Entry& entry : entries_) {
      const int column = map(static_cast<uint16_t>(entry.column));
      if (column < 0) entry.count = 0;
      entry.column = static_cast<uint16_t>(column);
    }
    settled_ = 0;
    Settle();
  }

  // In order and without repeats once settled.
  std::span<const Entry> entries() const { return entries_; }
  size_t memory_bytes() const { return entries_.capacity() * sizeof(Entry); }

  // Only a settled table is written.
  static void Members(const SparseCounts& self, ByteWriter& writer);
  static void Members(SparseCounts& self, ByteReader& reader);

 private:
  static constexpr size_t kLeastPending = 256;

  void Fold();

  std::vector<Entry> entries_;
  size_t settled_ = 0;
};

}  // namespace hindsight
