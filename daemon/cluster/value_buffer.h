#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "lib/engine/store.h"

namespace hindsight {

// Records of the state topic on their way into a store: the latest of each name.
class ValueBuffer {
 public:
  // An empty value is a tombstone.
  void Add(std::string name, std::string_view value) {
    bytes_ += name.size() + value.size() + kBytesPerEntry;
    values_[std::move(name)] = value;
  }
  void Absorb(ValueBuffer& later) {
    for (auto& [name, value] : std::exchange(later.values_, {})) values_[name] = std::move(value);
    bytes_ += std::exchange(later.bytes_, 0);
  }
  size_t bytes() const { return bytes_; }

  std::vector<Change> Take() {
    std::vector<Change> changes;
    for (auto& [name, value] : std::exchange(values_, {}))
      changes.push_back({name, value.empty() ? std::nullopt : std::optional(std::move(value))});
    bytes_ = 0;
    return changes;
  }

 private:
  static constexpr size_t kBytesPerEntry = 128;

  std::map<std::string, std::string> values_;
  size_t bytes_ = 0;
};

}  // namespace hindsight
