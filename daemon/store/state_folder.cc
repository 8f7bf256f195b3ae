#include "daemon/store/state_folder.h"

#include "daemon/store/database.h"
#include "daemon/store/disk_store.h"

namespace hindsight {

absl::StatusOr<StateFolder> StateFolder::Open(const std::filesystem::path& path,
                                              const MemoryBudget& budget) {
  ASSIGN_OR_RETURN(auto database, Database::Open(path, {budget.block_cache, budget.filters}));
  return StateFolder(std::move(database));
}

absl::StatusOr<std::unique_ptr<Store>> StateFolder::Peek(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(auto database, Database::OpenToRead(path));
  return OpenDiskStore(std::move(database), kLoneStore);
}

absl::StatusOr<std::unique_ptr<Store>> StateFolder::OpenStore(uint16_t shard) const {
  return OpenDiskStore(database_, shard);
}

absl::Status StateFolder::DropStore(uint16_t shard) const {
  return DropDiskStore(*database_, shard);
}

DiskUsage StateFolder::usage() const {
  const StoreGauges& gauges = database_->gauges();
  return {.bytes = database_->bytes(),
          .free_bytes = database_->layout().free_bytes(),
          .rows = gauges.rows,
          .filter_bytes = gauges.filter_bytes,
          .filter_bytes_wanted = gauges.filter_bytes_wanted,
          .page_reads = gauges.page_reads,
          .checkpoints = gauges.checkpoints};
}

}  // namespace hindsight
