#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "lib/event/row_key.h"

namespace hindsight {

// Encoded records by key, in memory: open addressing over an arena, with no allocation per row.
class RowTable {
 public:
  RowTable();

  void Prefetch(const RowKey& key) const { __builtin_prefetch(&slots_[Home(key)]); }
  std::string_view Get(const RowKey& key) const;
  void Put(const RowKey& key, std::string_view record);

  void ForEach(const auto& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.record != nullptr) visit(slot.key, RecordIn(slot));
    }
  }
  size_t size() const { return size_; }
  size_t memory_bytes() const { return slots_.size() * sizeof(Slot) + arena_bytes_; }

 private:
  struct Slot {
    RowKey key;
    const char* record = nullptr;  // Its size in four bytes, then itself.
  };

  size_t Home(const RowKey& key) const { return key.high >> shift_; }
  size_t Find(const RowKey& key) const;
  static std::string_view RecordIn(const Slot& slot);
  void Grow();

  std::vector<Slot> slots_;
  int shift_;
  size_t size_ = 0;
  std::vector<std::vector<char>> arena_;
  size_t arena_bytes_ = 0;
};

}  // namespace hindsight
