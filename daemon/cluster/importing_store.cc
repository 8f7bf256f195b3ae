#include "daemon/cluster/importing_store.h"

#include "daemon/store/generation.h"
#include "lib/join/stamp.h"

namespace hindsight {

void ImportingStore::Begin(uint64_t salt, std::vector<Expiry> expiries) {
  salt_ = salt;
  expiries_ = std::move(expiries);
}

bool ImportingStore::TooOld(std::string_view record) const {
  const Stamp stamp = StampOf(record);
  return IsExpired(stamp.monitor, stamp.newest, expiries_);
}

absl::Status ImportingStore::Fetch(std::span<const RowKey> keys) {
  if (!salt_) return state_.Fetch(keys);
  std::vector<RowKey> both(keys.begin(), keys.end());
  for (const RowKey& key : keys) both.push_back(Aside(key));
  return state_.Fetch(both);
}

std::string_view ImportingStore::Get(const RowKey& key) {
  const std::string_view record = state_.Get(key);
  return salt_ && (record.empty() || TooOld(record)) ? state_.Get(Aside(key)) : record;
}

void ImportingStore::Put(const RowKey& key, std::string_view record) {
  state_.Put(salt_ && TooOld(record) ? Aside(key) : key, record);
}

absl::Status ImportingStore::Commit(std::vector<Change> changes, std::span<const Expiry> expiries) {
  return state_.Commit(std::move(changes), salt_ ? std::span<const Expiry>() : expiries);
}

}  // namespace hindsight
