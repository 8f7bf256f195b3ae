#pragma once

#include <memory>

#include "lib/engine/row_table.h"
#include "lib/engine/store.h"

namespace hindsight {

// A store with no disk, for tests and for scoring a bounded stream in-process.
class MemoryStore : public Store {
 public:
  MemoryStore();

  absl::Status Fetch(std::span<const RowKey> keys) override;
  std::string_view Get(const RowKey& key) override { return rows_.Get(key); }
  void Put(const RowKey& key, std::string_view record) override { rows_.Put(key, record); }
  absl::Status Commit(std::vector<Change> changes, std::span<const Expiry> expiries) override;
  std::shared_ptr<const SavedValues> saved() const override;
  size_t unsaved_bytes() const override { return 0; }

 private:
  struct Values;

  RowTable rows_;
  std::shared_ptr<const Values> values_;
};

}  // namespace hindsight
