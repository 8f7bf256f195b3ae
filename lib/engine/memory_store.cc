#include "lib/engine/memory_store.h"

#include <map>

namespace hindsight {

struct MemoryStore::Values : SavedValues {
  absl::StatusOr<std::optional<std::string>> Read(std::string_view name) const override {
    const auto found = by_name.find(name);
    if (found == by_name.end()) return std::nullopt;
    return *found->second;
  }

  std::map<std::string, std::shared_ptr<const std::string>, std::less<>> by_name;
};

MemoryStore::MemoryStore() : values_(std::make_shared<Values>()) {}

absl::Status MemoryStore::Fetch(std::span<const RowKey> keys) {
  rows_.Prefetch(keys);
  return absl::OkStatus();
}

absl::Status MemoryStore::Commit(std::vector<Change> changes,
                                 std::span<const Expiry> /*expiries*/) {
  auto next = std::make_shared<Values>(*values_);
  for (Change& change : changes) {
    if (change.value) {
      next->by_name[change.name] = std::make_shared<const std::string>(*std::move(change.value));
    } else {
      next->by_name.erase(change.name);
    }
  }
  values_ = std::move(next);
  return absl::OkStatus();
}

std::shared_ptr<const SavedValues> MemoryStore::saved() const { return values_; }

}  // namespace hindsight
