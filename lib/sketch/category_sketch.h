#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/bytes.h"

namespace hindsight {

// Counts by category, exact up to a capacity.
//
// Which categories are the commonest cannot be known until the end, so dropping rare ones would
// depend on the order of arrival. Instead categories go by their hashes, and past the capacity low
// bits are dropped, which pools them into groups. A common category dominates its group, and so
// very likely names it: the name is that of the row with the lowest lot, a hash of the row's id.
class CategorySketch {
 public:
  struct Group {
    int64_t count = 0;
    uint32_t lot = UINT32_MAX;
    std::string name;  // A DisplayName.

    static void Members(auto& self, auto& archive) {
      archive(self.count, Verbatim{self.lot}, self.name);
    }
  };

  // Has room for twice `cap` categories, and for at least 2,048.
  void Add(std::string_view category, uint32_t lot, size_t cap);
  void Merge(const CategorySketch& other);

  // In order of key, pooled as they would be at `level`, which is at least this sketch's.
  std::vector<std::pair<uint64_t, Group>> GroupsAt(int level) const;
  // How many bits of the hashes have been dropped. At 0 each group is one category.
  int level() const { return level_; }
  size_t memory_bytes() const;

  static void Members(const CategorySketch& self, ByteWriter& writer);
  static void Members(CategorySketch& self, ByteReader& reader);

 private:
  using Groups = absl::flat_hash_map<uint64_t, Group>;

  static void Pool(const Groups& from, int dropped_bits, Groups& into);
  void RaiseLevel(int level);
  void FitCapacity();

  Groups groups_;
  uint64_t capacity_ = 0;
  size_t longest_name_ =
      0;  // So that memory_bytes, asked after each row, need not walk the groups.
  uint8_t level_ = 0;
};

}  // namespace hindsight
