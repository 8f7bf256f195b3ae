// A store whose commits reach Kafka first and the local disk second, so the disk is only a cache.
#pragma once

#include <memory>

#include "daemon/cluster/shard_log.h"

namespace hindsight {

class LoggedStore : public Store {
 public:
  // `local` has been restored from `log`, which outlives the store.
  LoggedStore(ShardLog& log, std::unique_ptr<Store> local) : log_(log), local_(std::move(local)) {}

  absl::Status Fetch(std::span<const RowKey> keys) override { return local_->Fetch(keys); }
  std::string_view Get(const RowKey& key) override { return local_->Get(key); }
  void Put(const RowKey& key, std::string_view record) override;
  absl::Status Commit(std::vector<Change> changes, std::span<const Expiry> expiries) override;
  std::shared_ptr<const SavedValues> saved() const override;
  size_t unsaved_bytes() const override { return local_->unsaved_bytes() + log_.waiting_bytes(); }

  // Commits to Kafka alone, and no rows. The next Commit must give these names again.
  absl::Status CommitNotes(std::vector<Change> changes);

 private:
  absl::StatusOr<std::vector<Change>> Split(std::vector<Change> changes) const;

  ShardLog& log_;
  std::unique_ptr<Store> local_;
};

}  // namespace hindsight
