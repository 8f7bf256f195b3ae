#include "daemon/store/disk_store.h"

#include <optional>
#include <utility>

#include "daemon/store/generation_set.h"
#include "daemon/store/keys.h"
#include "lib/engine/row_table.h"

namespace hindsight {
namespace {

class PinnedValues : public SavedValues {
 public:
  PinnedValues() = default;  // None.
  PinnedValues(std::shared_ptr<const Database> database, uint16_t shard)
      : database_(std::move(database)), pin_(database_->PinNow()), shard_(shard) {}

  absl::StatusOr<std::optional<std::string>> Read(std::string_view name) const override {
    if (database_ == nullptr) return std::nullopt;
    return database_->Read(KeyFamily::kValues, ValueKey(shard_, name), pin_);
  }

 private:
  std::shared_ptr<const Database> database_;
  Database::Pin pin_;
  uint16_t shard_ = 0;
};

class DiskStore : public Store {
 public:
  DiskStore(DatabaseOpener open, uint16_t shard) : open_(std::move(open)), shard_(shard) {}

  absl::Status Attach() {
    ASSIGN_OR_RETURN(database_, open_());
    saved_ = std::make_shared<PinnedValues>(database_, shard_);
    return disk_.emplace(database_, shard_).Load();
  }

  absl::Status Fetch(std::span<const RowKey> keys) override {
    RETURN_IF_ERROR(failure_);
    changed_.Prefetch(keys);
    if (!disk_) return absl::OkStatus();
    if (fetched_.size() > 0) fetched_.Prefetch(keys);
    missing_.clear();
    for (const RowKey& key : keys) {
      if (Get(key).empty()) missing_.push_back(key);
    }
    return disk_->Find(missing_, fetched_);
  }

  std::string_view Get(const RowKey& key) override {
    const std::string_view record = changed_.Get(key);
    return record.empty() && fetched_.size() > 0 ? fetched_.Get(key) : record;
  }

  void Put(const RowKey& key, std::string_view record) override { changed_.Put(key, record); }

  absl::Status Commit(std::vector<Change> changes, std::span<const Expiry> expiries) override {
    if (failure_.ok() && !disk_) failure_ = Attach();
    if (!failure_.ok() || !disk_) return failure_;
    fetched_ = {};
    failure_ = disk_->Commit(std::exchange(changed_, {}), std::move(changes), expiries);
    if (failure_.ok()) saved_ = std::make_shared<PinnedValues>(database_, shard_);
    return failure_;
  }

  std::shared_ptr<const SavedValues> saved() const override { return saved_; }
  size_t unsaved_bytes() const override {
    return changed_.memory_bytes() + fetched_.memory_bytes();
  }

 private:
  DatabaseOpener open_;
  uint16_t shard_;
  std::shared_ptr<Database> database_;
  std::optional<GenerationSet> disk_;
  std::shared_ptr<const SavedValues> saved_ = std::make_shared<PinnedValues>();
  RowTable changed_;
  RowTable fetched_;             // As they are on disk.
  std::vector<RowKey> missing_;  // Fetch's scratch.
  absl::Status failure_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenDiskStore(std::shared_ptr<Database> database,
                                                     uint16_t shard) {
  auto store = std::make_unique<DiskStore>([held = std::move(database)] { return held; }, shard);
  RETURN_IF_ERROR(store->Attach());
  return store;
}

std::unique_ptr<Store> MakeLazyDiskStore(DatabaseOpener open, uint16_t shard) {
  return std::make_unique<DiskStore>(std::move(open), shard);
}

absl::Status DropDiskStore(Database& database, uint16_t shard) {
  // The next id is kept, so that no new generation meets files that a crash here leaves behind.
  ASSIGN_OR_RETURN(Catalog catalog, ReadCatalog(database, shard));
  catalog.generations.clear();
  TableWriter values(database, KeyFamily::kValues);
  RETURN_IF_ERROR(values.Put(CatalogKey(shard), ToBytes(catalog)));
  for (const auto cursor = database.Scan(KeyFamily::kValues, ValueKey(shard, ""));;) {
    ASSIGN_OR_RETURN(const bool more, cursor->Next());
    if (!more) break;
    RETURN_IF_ERROR(values.Put(cursor->key(), std::nullopt));
  }
  RETURN_IF_ERROR(database.Commit(values, {}));
  return database.DeleteRowFiles(GenerationPrefix(shard, 0),
                                 GenerationPrefix(shard, catalog.next_id));
}

}  // namespace hindsight
