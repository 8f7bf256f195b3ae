#pragma once

#include <memory>
#include <vector>

#include "daemon/store/database.h"
#include "lib/engine/store.h"

namespace hindsight {

// The store of an import. Rows too old for the state are set aside in a shard of their own, so that
// they meet their labels however long the import takes. Rows that had expired before it began stay
// unseen, as the state may hold any older copy of them, or none.
class ImportStore : public Store {
 public:
  static absl::StatusOr<std::unique_ptr<ImportStore>> Open(Database& database);

  // Before any row is read.
  void SetExpiries(std::vector<Expiry> expiries) { expiries_ = std::move(expiries); }
  // After the last commit: deletes the rows set aside.
  absl::Status Finish();

  absl::Status Fetch(std::span<const RowKey> keys) override;
  std::string_view Get(const RowKey& key) override;
  void Put(const RowKey& key, std::string_view record) override;
  absl::Status Commit(std::vector<Change> changes, std::span<const Expiry> expiries) override;
  std::shared_ptr<const SavedValues> saved() const override { return state_->saved(); }
  size_t unsaved_bytes() const override;

 private:
  explicit ImportStore(Database& database);

  bool TooOld(std::string_view record) const;

  std::shared_ptr<Database> database_;  // Not owned.
  std::unique_ptr<Store> state_;
  std::unique_ptr<Store> aside_;
  bool aside_in_use_ = false;
  std::vector<Expiry> expiries_;
};

}  // namespace hindsight
