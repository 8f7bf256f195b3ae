#include "lib/sketch/sparse_counts.h"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace hindsight {
namespace {

using Entry = SparseCounts::Entry;

// One comparison and no branch, which is what makes the sort quick.
constexpr auto kInOrder = [](const Entry& a, const Entry& b) {
  return (Uint128{a.key} << 64 | a.column) < (Uint128{b.key} << 64 | b.column);
};

// Adds each entry from `first` on to an earlier one of its key and column, if there is one, and
// drops it. Most additions repeat an entry, and hashing finds that several times faster than
// sorting.
void FoldRepeats(std::vector<Entry>& entries, size_t first) {
  constexpr uint32_t kFree = UINT32_MAX;
  const auto bits = static_cast<int>(std::bit_width(entries.size())) + 1;
  std::vector<uint32_t> places(size_t{1} << bits, kFree);
  const auto place_of = [&](const Entry& entry) -> uint32_t& {
    const uint64_t mixed = (entry.key ^ entry.key >> 32) * 0xD6E8FEB86659FD93 + entry.column;
    return places[(mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 >> (64 - bits)];
  };
  // Of entries that collide the last wins. The sort deals with the others' repeats.
  for (size_t i = 0; i < first; ++i) place_of(entries[i]) = i;
  size_t kept = first;
  for (size_t i = first; i < entries.size(); ++i) {
    const Entry entry = entries[i];
    uint32_t& place = place_of(entry);
    if (place != kFree && entries[place].key == entry.key &&
        entries[place].column == entry.column) {
      entries[place].count += entry.count;
    } else {
      place = kept;
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

// The sum of two settled lists. Which one leads is a coin toss, so nothing branches on it.
std::vector<Entry> SumOfSettled(std::span<const Entry> left, std::span<const Entry> right) {
  std::vector<Entry> sum(left.size() + right.size());
  auto out = sum.begin();
  auto a = left.begin();
  auto b = right.begin();
  while (a != left.end() && b != right.end()) {
    const int64_t takes_a = !kInOrder(*b, *a);
    const int64_t takes_b = !kInOrder(*a, *b);
    const Entry* const either[] = {&*b, &*a};
    const int64_t count = takes_a * a->count + takes_b * b->count;
    *out = {either[takes_a]->key, either[takes_a]->column, count};
    out += count != 0;
    a += takes_a;
    b += takes_b;
  }
  sum.erase(std::copy(b, right.end(), std::copy(a, left.end(), out)), sum.end());
  return sum;
}

}  // namespace

void SparseCounts::Merge(const SparseCounts& other) {
  if (other.entries_.empty()) return;
  if (!other.settled() || other.entries_.size() < entries_.size() / 8) {
    for (const Entry& entry : other.entries_) Add(entry.key, entry.column, entry.count);
    return;
  }
  Settle();
  entries_ = SumOfSettled(entries_, other.entries_);
  settled_ = entries_.size();
}

void SparseCounts::Settle() {
  if (settled()) return;
  if (entries_.size() - settled_ >= std::max(settled_ / 4, kLeastPending))
    FoldRepeats(entries_, settled_);
  const auto pending = entries_.begin() + static_cast<ptrdiff_t>(settled_);
  boost::sort::pdqsort_branchless(pending, entries_.end(), kInOrder);
  std::inplace_merge(entries_.begin(), pending, entries_.end(), kInOrder);
  Fold();
}

void SparseCounts::DropLowBits(int bits) {
  Settle();
  // Only the columns of buckets that have just met are out of order, and a bucket has few.
  auto kept = entries_.begin();
  for (Entry entry : entries_) {
    entry.key >>= bits;
    auto place = kept;
    while (place != entries_.begin() && kInOrder(entry, place[-1])) --place;
    if (place != entries_.begin() && !kInOrder(place[-1], entry)) {
      place[-1].count += entry.count;
    } else {
      std::move_backward(place, kept, kept + 1);
      *place = entry;
      ++kept;
    }
  }
  const auto cancelled = [](const Entry& entry) { return entry.count == 0; };
  entries_.erase(std::remove_if(entries_.begin(), kept, cancelled), entries_.end());
  settled_ = entries_.size();
}

void SparseCounts::Fold() {
  size_t kept = 0;
  for (size_t next = 0; next < entries_.size();) {
    Entry sum = entries_[next];
    while (++next < entries_.size() && !kInOrder(sum, entries_[next]))
      sum.count += entries_[next].count;
    if (sum.count != 0) entries_[kept++] = sum;
  }
  entries_.resize(kept);
  settled_ = kept;
}

void SparseCounts::Members(const SparseCounts& self, ByteWriter& writer) {
  writer(self.entries_.size());
  uint64_t previous = 0;
  for (const Entry& entry : self.entries_) {
    writer(entry.key - previous, uint64_t{entry.column}, int64_t{entry.count});
    previous = entry.key;
  }
}

void SparseCounts::Members(SparseCounts& self, ByteReader& reader) {
  self.entries_.resize(reader.GetCount());
  uint64_t key = 0;
  for (Entry& entry : self.entries_) {
    uint64_t step = 0;
    uint16_t column = 0;
    int64_t count = 0;
    reader(step, column, count);
    entry = {key += step, column, count};
  }
  reader.Require(std::ranges::is_sorted(self.entries_, kInOrder));
  self.settled_ = self.entries_.size();
}

}  // namespace hindsight
