// The mapped paths as a tree, which a reader follows down a record in one pass.
#pragma once

#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "lib/config/stream_settings.h"
#include "lib/decode/value.h"

namespace hindsight {

class FieldTree;

class FieldNode {
 public:
  // Null where no mapped path goes on.
  [[gnu::always_inline]] const FieldNode* Child(std::string_view key) const {
    for (size_t place = Hash(key);; ++place) {
      const FieldNode* child = table_[place & (table_.size() - 1)];
      if (child == nullptr) return growing_ == nullptr ? nullptr : Grow(key);
      if (child->HasKey(key)) return child;
    }
  }
  const FieldNode* Item(size_t index) const {
    return index < items_end_ ? FindItem(index) : nullptr;
  }

  // No mapped path names an array's item from this one on.
  size_t items_end() const { return items_end_; }
  Slot slot() const { return slot_; }

  [[gnu::always_inline]] void Set(Row& row, const Value& value) const {
    if (slot_ != kUnmapped) row.Set(slot_, value);
  }

 private:
  friend class FieldTree;

  // Weak but nearly free, and the keys in a table are the config's own.
  static size_t Hash(std::string_view key) {
    if (key.empty()) return 0;
    const auto byte = [&](size_t place) { return size_t{static_cast<unsigned char>(key[place])}; };
    const size_t last = key.size() - 1;
    return key.size() + 3 * byte(0) + 7 * byte(last) + 71 * byte(last > 0 ? last - 1 : 0);
  }
  // Keys are short, and comparing a fixed width takes no call.
  bool HasKey(std::string_view key) const {
    if (key.size() != key_.size()) return false;
    const auto ends_match = [&](size_t width) {
      const size_t last = key.size() - width;
      return std::memcmp(key.data(), key_.data(), width) == 0 &&
             std::memcmp(key.data() + last, key_.data() + last, width) == 0;
    };
    if (key.size() < 2 || key.size() > 8) return key == key_;
    return key.size() >= 4 ? ends_match(4) : ends_match(2);
  }
  const FieldNode* FindItem(size_t index) const;
  const FieldNode* Grow(std::string_view key) const;
  void Adopt(FieldNode* child);

  std::string key_;
  Slot slot_ = kUnmapped;
  std::vector<FieldNode*> table_ = {nullptr};  // Open addressing, at most a quarter full.
  size_t children_ = 0;
  size_t items_end_ = 0;
  FieldTree* growing_ = nullptr;
};

class FieldTree {
 public:
  FieldTree() : nodes_(1) {}
  FieldTree(const FieldTree&) = delete;
  FieldTree& operator=(const FieldTree&) = delete;

  // The same path always gets the same slot, and the empty path kUnmapped.
  Slot Add(const FieldPath& path);
  Slot AddRoot();  // For a record that is one plain value.
  Slot Find(const FieldPath& path) const;

  // From now on the tree takes in each path that a reader meets, up to this many.
  void GrowUpTo(size_t slots);
  bool growing() const { return most_slots_ > 0; }

  const FieldNode& root() const { return nodes_.front(); }
  const std::vector<FieldPath>& paths() const { return paths_; }  // By slot.
  Row MakeRow() const { return Row(std::max(paths_.size(), most_slots_)); }

 private:
  friend class FieldNode;

  FieldNode& ChildOf(FieldNode& parent, std::string_view key);
  const FieldNode* Grow(const FieldNode& parent, std::string_view key);

  std::deque<FieldNode> nodes_;
  std::vector<FieldPath> paths_ = {""};
  size_t most_slots_ = 0;
};

}  // namespace hindsight
