// Lets a running shard take an import. Rows too old for the state are kept under other keys until
// it ends, so that they meet their labels, and never meet rows that had expired before it began.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/engine/store.h"

namespace hindsight {

class ImportingStore : public Store {
 public:
  explicit ImportingStore(Store& state) : state_(state) {}

  // `salt` is the import's own random number. The clock must stand still until End.
  void Begin(uint64_t salt, std::vector<Expiry> expiries);
  void End() { salt_.reset(); }

  absl::Status Fetch(std::span<const RowKey> keys) override;
  std::string_view Get(const RowKey& key) override;
  void Put(const RowKey& key, std::string_view record) override;
  absl::Status Commit(std::vector<Change> changes, std::span<const Expiry> expiries) override;
  std::shared_ptr<const SavedValues> saved() const override { return state_.saved(); }
  size_t unsaved_bytes() const override { return state_.unsaved_bytes(); }

 private:
  RowKey Aside(const RowKey& key) const { return {key.high ^ salt_.value_or(0), key.low}; }
  bool TooOld(std::string_view record) const;

  Store& state_;
  std::optional<uint64_t> salt_;
  std::vector<Expiry> expiries_;
};

}  // namespace hindsight
