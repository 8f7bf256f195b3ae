#include "lib/sketch/category_sketch.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr size_t kLeastCategoryCapacity = 2048;

void Absorb(const CategorySketch::Group& from, CategorySketch::Group& into) {
  if (into.count == 0 || std::tie(from.lot, from.name) < std::tie(into.lot, into.name)) {
    into.lot = from.lot;
    into.name = from.name;
  }
  into.count += from.count;
}

}  // namespace

void CategorySketch::Add(std::string_view category, uint32_t lot, size_t cap) {
  capacity_ = std::max({capacity_, 2 * cap, kLeastCategoryCapacity});
  Group& group = groups_[StableHash(category) >> level_];
  if (lot > group.lot) {
    ++group.count;
    return;
  }
  Absorb({1, lot, DisplayName(category)}, group);
  longest_name_ = std::max(longest_name_, group.name.size());
  FitCapacity();
}

void CategorySketch::Merge(const CategorySketch& other) {
  capacity_ = std::max(capacity_, other.capacity_);
  longest_name_ = std::max(longest_name_, other.longest_name_);
  if (other.level_ > level_) RaiseLevel(other.level_);
  Pool(other.groups_, level_ - other.level_, groups_);
  FitCapacity();
}

std::vector<std::pair<uint64_t, CategorySketch::Group>> CategorySketch::GroupsAt(int level) const {
  Groups pooled;
  Pool(groups_, level - level_, pooled);
  std::vector<std::pair<uint64_t, Group>> sorted(pooled.begin(), pooled.end());
  std::ranges::sort(sorted, {}, &std::pair<uint64_t, Group>::first);
  return sorted;
}

size_t CategorySketch::memory_bytes() const {
  return groups_.capacity() * sizeof(Groups::value_type) + groups_.size() * longest_name_;
}

void CategorySketch::Members(const CategorySketch& self, ByteWriter& writer) {
  writer(self.capacity_, self.level_, self.GroupsAt(self.level_));
}

void CategorySketch::Members(CategorySketch& self, ByteReader& reader) {
  reader(self.capacity_, self.level_, self.groups_);
  reader.Require(self.level_ < 64 && self.groups_.size() <= self.capacity_);
  for (const auto& [key, group] : self.groups_)
    self.longest_name_ = std::max(self.longest_name_, group.name.size());
}

void CategorySketch::Pool(const Groups& from, int dropped_bits, Groups& into) {
  for (const auto& [key, group] : from) Absorb(group, into[key >> dropped_bits]);
}

void CategorySketch::RaiseLevel(int level) {
  Groups pooled;
  Pool(groups_, level - level_, pooled);
  groups_ = std::move(pooled);
  level_ = level;
}

// Straight to as many groups as there is room for, so that the level changes only once.
void CategorySketch::FitCapacity() {
  if (groups_.size() > capacity_) RaiseLevel(65 - static_cast<int>(std::bit_width(capacity_)));
}

}  // namespace hindsight
