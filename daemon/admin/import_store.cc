#include "daemon/admin/import_store.h"

#include "daemon/store/disk_store.h"
#include "daemon/store/generation.h"
#include "daemon/store/store_numbers.h"
#include "lib/join/stamp.h"

namespace hindsight {

ImportStore::ImportStore(Database& database) : database_(&database, [](Database*) {}) {}

absl::StatusOr<std::unique_ptr<ImportStore>> ImportStore::Open(Database& database) {
  std::unique_ptr<ImportStore> store(new ImportStore(database));
  ASSIGN_OR_RETURN(store->state_, OpenDiskStore(store->database_, kLoneStore));
  store->aside_ = MakeLazyDiskStore([shared = store->database_] { return shared; }, kAsideStore);
  return store;
}

absl::Status ImportStore::Finish() {
  aside_.reset();
  return aside_in_use_ ? DropDiskStore(*database_, kAsideStore) : absl::OkStatus();
}

bool ImportStore::TooOld(std::string_view record) const {
  const Stamp stamp = StampOf(record);
  return IsExpired(stamp.monitor, stamp.newest, expiries_);
}

absl::Status ImportStore::Fetch(std::span<const RowKey> keys) {
  RETURN_IF_ERROR(state_->Fetch(keys));
  return aside_in_use_ ? aside_->Fetch(keys) : absl::OkStatus();
}

std::string_view ImportStore::Get(const RowKey& key) {
  const std::string_view record = state_->Get(key);
  return record.empty() || TooOld(record) ? aside_->Get(key) : record;
}

void ImportStore::Put(const RowKey& key, std::string_view record) {
  const bool too_old = TooOld(record);
  aside_in_use_ |= too_old;
  (too_old ? aside_ : state_)->Put(key, record);
}

absl::Status ImportStore::Commit(std::vector<Change> changes, std::span<const Expiry> expiries) {
  if (aside_in_use_) RETURN_IF_ERROR(aside_->Commit({}, {}));
  return state_->Commit(std::move(changes), expiries);
}

size_t ImportStore::unsaved_bytes() const {
  return state_->unsaved_bytes() + aside_->unsaved_bytes();
}

}  // namespace hindsight
