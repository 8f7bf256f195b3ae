#include "lib/engine/row_table.h"

#include <algorithm>
#include <utility>

namespace hindsight {
namespace {

constexpr int kFirstHomeBits = 10;
constexpr size_t kSpareSlots = 256;

}  // namespace

RowTable::RowTable() : home_bits_(kFirstHomeBits - 1) { Grow(); }

size_t RowTable::FirstWithTag(uint32_t tag) const {
  size_t index = Home(tag);
  while (slots_[index].tag < tag) ++index;
  return index;
}

RowTable::Place RowTable::Find(const RowKey& key) const {
  size_t index = FirstWithTag(Tag(key));
  for (; slots_[index].tag == Tag(key) && !slots_[index].empty(); ++index) {
    const auto order = KeyIn(slots_[index]) <=> key;
    if (std::is_gteq(order)) return {index, std::is_eq(order)};
  }
  return {index, false};
}

void RowTable::Prefetch(std::span<const RowKey> keys) const {
  for (const RowKey& key : keys) __builtin_prefetch(&slots_[Home(Tag(key))]);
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
  if (!found) {
    Slot moved{.tag = Tag(key), .entry = Allocate(Words(record.size()))};
    for (size_t next = index; !moved.empty(); ++next) std::swap(moved, slots_[next]);
    if (!slots_.back().empty()) slots_.emplace_back();
    ++size_;
  } else if (Words(record.size()) > Words(RecordIn(slots_[index]).size())) {
    slots_[index].entry = Allocate(Words(record.size()));
  }
  auto* entry = reinterpret_cast<char*>(const_cast<uint64_t*>(Entry(slots_[index])));
  const auto size = static_cast<uint32_t>(record.size());
  std::memcpy(entry, &key, sizeof key);
  std::memcpy(entry + sizeof key, &size, sizeof size);
  record.copy(entry + kHeaderBytes, record.size());
  if (4 * size_ > size_t{3} << home_bits_) Grow();
}

uint32_t RowTable::Allocate(size_t words) {
  if (arena_.empty() || words_used_ + words > arena_.back().size()) {
    arena_bytes_ += 8 * arena_.emplace_back(std::max(words, size_t{1} << kBlockBits)).size();
    words_used_ = 0;
  }
  return (arena_.size() - 1) << kBlockBits | std::exchange(words_used_, words_used_ + words);
}

void RowTable::Grow() {
  ++home_bits_;
  const std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>((size_t{1} << home_bits_) + kSpareSlots));
  size_t next = 0;
  for (const Slot slot : old) {
    if (slot.empty()) continue;
    next = std::max(next, Home(slot.tag));
    slots_[next++] = slot;
    if (next == slots_.size()) slots_.emplace_back();
  }
}

size_t RowTable::memory_bytes() const {
  const bool grows_soon = 10 * size_ > size_t{7} << home_bits_;
  return (grows_soon ? 3 : 1) * slots_.capacity() * sizeof(Slot) + arena_bytes_;
}

}  // namespace hindsight
