#include "lib/engine/row_table.h"

#include <algorithm>
#include <utility>

namespace hindsight {
namespace {

constexpr int kFirstHomeBits = 10;
constexpr size_t kSpareSlots = 256;
constexpr size_t kSlotsProbed = 4;    // At once.
constexpr size_t kLongestRun = 1024;  // Random keys all but never fill as many slots in a row.
constexpr uint64_t kStirred = 0x9E3779B97F4A7C15;

}  // namespace

RowTable::RowTable() : home_bits_(kFirstHomeBits) { Refill({}); }

// From a tag's home on, all smaller tags come first. Counting them takes no unpredictable branch.
inline size_t RowTable::FirstWithTag(uint32_t tag) const {
  for (size_t index = Home(tag);; index += kSlotsProbed) {
    size_t smaller = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kSlotsProbed; ++i) smaller += slots_[index + i].tag < tag;
    if (smaller < kSlotsProbed) return index + smaller;
  }
}

inline RowTable::Place RowTable::Find(const RowKey& key) const {
  size_t index = FirstWithTag(Tag(key));
  for (; slots_[index].tag == Tag(key) && !slots_[index].empty(); ++index) {
    const auto order = KeyIn(slots_[index]) <=> key;
    if (std::is_gteq(order)) return {index, std::is_eq(order)};
  }
  return {index, false};
}

void RowTable::Prefetch(std::span<const RowKey> keys) const {
  for (const RowKey& key : keys) {
    __builtin_prefetch(&slots_[Home(Tag(key))]);
    __builtin_prefetch(&slots_[Home(Tag(key)) + kSlotsProbed - 1]);
  }
  for (const RowKey& key : keys) {
    const Slot slot = slots_[FirstWithTag(Tag(key))];
    if (slot.tag == Tag(key)) PrefetchEntry(slot);
  }
}

std::string_view RowTable::Get(const RowKey& key) const {
  const Place place = Find(key);
  return place.found ? RecordIn(slots_[place.index]) : std::string_view();
}

void RowTable::Put(const RowKey& key, std::string_view record) {
  const auto [index, found] = Find(key);
  size_t run_end = index;
  if (!found) {
    Slot moved{.tag = Tag(key), .entry = Allocate(Words(record.size()))};
    while (!moved.empty()) std::swap(moved, slots_[run_end++]);
    if (run_end + kSlotsProbed > slots_.size()) slots_.emplace_back();
    ++size_;
  } else if (Words(record.size()) > Words(RecordIn(slots_[index]).size())) {
    slots_[index].entry = Allocate(Words(record.size()));
  }
  auto* entry = reinterpret_cast<char*>(const_cast<uint64_t*>(Entry(slots_[index])));
  const auto size = static_cast<uint32_t>(record.size());
  std::memcpy(entry, &key, sizeof key);
  std::memcpy(entry + sizeof key, &size, sizeof size);
  record.copy(entry + kHeaderBytes, record.size());
  if (run_end - Home(Tag(key)) > kLongestRun && stir_ == kUnstirred) {
    stir_ = kStirred;
    Refill(InOrderOfTag(stir_));
  }
  if (4 * size_ > size_t{3} << home_bits_) {
    ++home_bits_;
    Refill(std::exchange(slots_, {}));
  }
}

uint32_t RowTable::Allocate(size_t words) {
  if (arena_.empty() || words_used_ + words > arena_.back().size()) {
    arena_bytes_ += 8 * arena_.emplace_back(std::max(words, size_t{1} << kBlockBits)).size();
    words_used_ = 0;
  }
  return (arena_.size() - 1) << kBlockBits | std::exchange(words_used_, words_used_ + words);
}

RowTable::Slots RowTable::InOrderOfTag(uint64_t stir) const {
  Slots sorted;
  sorted.reserve(size_);
  for (const Slot slot : slots_) {
    if (!slot.empty()) sorted.push_back({Tag(KeyIn(slot), stir), slot.entry});
  }
  std::ranges::sort(
      sorted, [&](Slot a, Slot b) { return a.tag != b.tag ? a.tag < b.tag : KeyIn(a) < KeyIn(b); });
  return sorted;
}

void RowTable::Refill(const Slots& in_order) {
  slots_ = Slots((size_t{1} << home_bits_) + kSpareSlots);
  size_t next = 0;
  // With no branch on emptiness, which is random: an empty slot is copied onto an empty one.
  for (const Slot slot : in_order) {
    const size_t filled = slot.empty() ? 0 : 1;
    next = std::max(next, Home(slot.tag) * filled);
    slots_[next] = slot;
    next += filled;
    if (next + kSlotsProbed > slots_.size()) slots_.emplace_back();
  }
}

size_t RowTable::memory_bytes() const {
  const bool grows_soon = 10 * size_ > size_t{7} << home_bits_;
  return (grows_soon ? 3 : 1) * slots_.capacity() * sizeof(Slot) + arena_bytes_;
}

}  // namespace hindsight
