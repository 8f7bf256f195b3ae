#include "lib/decode/field_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace hindsight {
namespace {

constexpr size_t kItemsSampled = 16;

}  // namespace

const FieldNode* FieldNode::FindItem(size_t index) const {
  const fmt::format_int key(index);
  return Child({key.data(), key.size()});
}

const FieldNode* FieldNode::Grow(std::string_view key) const { return growing_->Grow(*this, key); }

void FieldNode::Adopt(FieldNode* child) {
  std::vector<FieldNode*> homeless = {child};
  if (4 * ++children_ > table_.size()) {
    std::ranges::copy_if(table_, std::back_inserter(homeless), [](auto* node) { return node; });
    table_.assign(std::bit_ceil(8 * children_), nullptr);
  }
  for (FieldNode* node : homeless) {
    size_t place = Hash(node->key_);
    while (table_[place & (table_.size() - 1)] != nullptr) ++place;
    table_[place & (table_.size() - 1)] = node;
  }
}

FieldNode& FieldTree::ChildOf(FieldNode& parent, std::string_view key) {
  for (FieldNode* child : parent.table_) {
    if (child != nullptr && child->key_ == key) return *child;
  }
  FieldNode& child = nodes_.emplace_back();
  child.key_ = key;
  parent.Adopt(&child);
  uint32_t index = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), index);
  if (error == std::errc() && end == key.end()) {
    parent.items_end_ = std::max(parent.items_end_, size_t{index} + 1);
  }
  return child;
}

Slot FieldTree::Find(const FieldPath& path) const {
  const auto found = std::ranges::find(paths_, path);
  return found == paths_.end() ? kUnmapped : found - paths_.begin();
}

Slot FieldTree::Add(const FieldPath& path) {
  if (const Slot known = Find(path); known != kUnmapped || path.empty()) return known;
  const Slot slot = paths_.size();
  paths_.push_back(path);
  FieldNode* node = &nodes_.front();
  for (std::string_view rest = path;;) {
    // At each level, what is left of the path may also be one key with dots in it.
    ChildOf(*node, rest).slot_ = slot;
    const size_t dot = rest.find('.');
    if (dot == std::string_view::npos) return slot;
    node = &ChildOf(*node, rest.substr(0, dot));
    rest.remove_prefix(dot + 1);
  }
}

Slot FieldTree::AddRoot() {
  paths_.emplace_back(".");
  return nodes_.front().slot_ = paths_.size() - 1;
}

void FieldTree::GrowUpTo(size_t slots) {
  most_slots_ = slots;
  nodes_.front().growing_ = this;
}

const FieldNode* FieldTree::Grow(const FieldNode& parent, std::string_view key) {
  constexpr size_t kLongestPath = 256;
  const FieldPath& stem = paths_[parent.slot_];
  if (paths_.size() >= most_slots_ || stem.size() + key.size() > kLongestPath) return nullptr;
  // Each node of a growing tree has a slot, and they are made in the same order.
  FieldNode& child = ChildOf(nodes_[parent.slot_], key);
  child.slot_ = paths_.size();
  child.items_end_ = kItemsSampled;
  child.growing_ = this;
  paths_.push_back(stem.empty() ? std::string(key) : fmt::format("{}.{}", stem, key));
  return &child;
}

}  // namespace hindsight
