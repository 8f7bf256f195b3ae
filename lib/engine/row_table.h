#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "lib/event/row_key.h"

namespace hindsight {

// Encoded records by key, in memory: open addressing over an arena, with no allocation per row.
// Slots are kept in order of key, so the table is read out sorted at no cost. But keys that come in
// order, or from a narrow range, would then pile up. When they do, the table stirs their bits, and
// from then on reading it out takes a sort.
//
// Memory: a row's record and about 40 bytes. It holds at most 32 GiB.
class RowTable {
 public:
  RowTable();

  // Brings these rows into the processor's cache.
  void Prefetch(std::span<const RowKey> keys) const;
  std::string_view Get(const RowKey& key) const;  // Empty when there is none.
  void Put(const RowKey& key, std::string_view record);

  // In order of key.
  void ForEach(const auto& visit) const {
    const Slots sorted = stir_ == kUnstirred ? Slots() : InOrderOfTag(kUnstirred);
    const Slots& slots = stir_ == kUnstirred ? slots_ : sorted;
    // Which slots are empty is random, so they are sifted out with no branch, some at a time.
    std::array<Slot, 128> full;
    for (size_t first = 0; first < slots.size(); first += full.size()) {
      size_t count = 0;
      for (size_t i = first; i < std::min(first + full.size(), slots.size()); ++i) {
        full[count] = slots[i];
        count += slots[i].empty() ? 0 : 1;
      }
      for (size_t i = 0; i < count; ++i) PrefetchEntry(full[i]);
      for (size_t i = 0; i < count; ++i) visit(KeyIn(full[i]), RecordIn(full[i]));
    }
  }
  size_t size() const { return size_; }
  // With what the table will take while it grows, when that is near.
  size_t memory_bytes() const;

 private:
  struct Slot {
    uint32_t tag = UINT32_MAX;    // The key's leading bits.
    uint32_t entry = UINT32_MAX;  // A block of the arena, and a word in it.

    bool empty() const { return entry == UINT32_MAX; }
  };
  using Slots = std::vector<Slot>;
  static constexpr uint64_t kUnstirred = 1;
  // An entry is a key, the size of its record, and the record.
  static constexpr size_t kHeaderBytes = sizeof(RowKey) + sizeof(uint32_t);
  static constexpr int kBlockBits = 15;

  const uint64_t* Entry(Slot slot) const {
    return arena_[slot.entry >> kBlockBits].data() + (slot.entry & ((1 << kBlockBits) - 1));
  }
  RowKey KeyIn(Slot slot) const { return {Entry(slot)[0], Entry(slot)[1]}; }
  std::string_view RecordIn(Slot slot) const {
    const auto* entry = reinterpret_cast<const char*>(Entry(slot));
    uint32_t size = 0;
    std::memcpy(&size, entry + sizeof(RowKey), sizeof size);
    return {entry + kHeaderBytes, size};
  }
  // Unless it is inlined first, GCC drops the call as having no effect.
  [[gnu::always_inline]] void PrefetchEntry(Slot slot) const {
    if (slot.empty()) return;
    __builtin_prefetch(Entry(slot));
    __builtin_prefetch(reinterpret_cast<const char*>(Entry(slot)) + 56);
  }

  static uint32_t Tag(const RowKey& key, uint64_t stir) { return key.high * stir >> 32; }
  uint32_t Tag(const RowKey& key) const { return Tag(key, stir_); }
  static size_t Words(size_t record_size) { return (kHeaderBytes + record_size + 7) / 8; }
  size_t Home(uint32_t tag) const { return tag >> (32 - home_bits_); }
  size_t FirstWithTag(uint32_t tag) const;
  struct Place {
    size_t index = 0;  // Where the key is, or belongs.
    bool found = false;
  };
  Place Find(const RowKey& key) const;
  uint32_t Allocate(size_t words);
  Slots InOrderOfTag(uint64_t stir) const;
  void Refill(const Slots& in_order);

  // Probing runs past the last home rather than wrap. The last few slots are always empty.
  Slots slots_;
  uint64_t stir_ = kUnstirred;  // What keys are multiplied by.
  int home_bits_ = 0;
  size_t size_ = 0;
  std::vector<std::vector<uint64_t>> arena_;
  size_t arena_bytes_ = 0;
  size_t words_used_ = 0;  // Of the last block.
};

}  // namespace hindsight
