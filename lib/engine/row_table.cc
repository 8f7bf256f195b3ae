#include "lib/engine/row_table.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace hindsight {
namespace {

constexpr int kFirstSlotBits = 10;
constexpr size_t kArenaBlockBytes = 256 << 10;

}  // namespace

RowTable::RowTable() : slots_(size_t{1} << kFirstSlotBits), shift_(64 - kFirstSlotBits) {}

size_t RowTable::Find(const RowKey& key) const {
  size_t place = Home(key);
  while (slots_[place].record != nullptr && slots_[place].key != key) {
    place = (place + 1) & (slots_.size() - 1);
  }
  return place;
}

std::string_view RowTable::RecordIn(const Slot& slot) {
  uint32_t size = 0;
  std::memcpy(&size, slot.record, sizeof size);
  return {slot.record + sizeof size, size};
}

std::string_view RowTable::Get(const RowKey& key) const {
  const Slot& slot = slots_[Find(key)];
  return slot.record == nullptr ? std::string_view() : RecordIn(slot);
}

void RowTable::Put(const RowKey& key, std::string_view record) {
  const auto size = static_cast<uint32_t>(record.size());
  const size_t needed = sizeof size + size;
  if (arena_.empty() || arena_.back().capacity() - arena_.back().size() < needed) {
    arena_.emplace_back().reserve(std::max(needed, kArenaBlockBytes));
    arena_bytes_ += arena_.back().capacity();
  }
  std::vector<char>& block = arena_.back();
  const char* const kept = block.data() + block.size();
  const auto* size_bytes = reinterpret_cast<const char*>(&size);
  block.insert(block.end(), size_bytes, size_bytes + sizeof size);
  block.insert(block.end(), record.begin(), record.end());

  Slot& slot = slots_[Find(key)];
  size_ += slot.record == nullptr ? 1 : 0;
  slot = {key, kept};
  if (4 * size_ > 3 * slots_.size()) Grow();
}

void RowTable::Grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old) {
    if (slot.record != nullptr) slots_[Find(slot.key)] = slot;
  }
}

}  // namespace hindsight
