// The state under `state_dir`: one database that holds a store for each shard.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "daemon/store/memory_budget.h"
#include "daemon/store/store_numbers.h"
#include "lib/base/status.h"
#include "lib/engine/store.h"

namespace hindsight {

// Of all the open stores together.
struct DiskUsage {
  int64_t bytes = 0;
  int64_t free_bytes = 0;  // On the folder's file system.
  int64_t rows = 0;        // A revised or expired row counts until a merge drops its old copy.
  int64_t filter_bytes = 0;
  int64_t filter_bytes_wanted = 0;  // More than `filter_bytes` once they are past their share.
  int64_t page_reads = 0;           // This and the next count from the start of the process.
  int64_t checkpoints = 0;
};

class Database;

// Thread-safe. Every error names its cause and the way out, so a caller prints it and stops.
class StateFolder {
 public:
  // Starts an empty state where the folder holds none. Refuses, untouched, one that is in use,
  // damaged or of a newer format.
  static absl::StatusOr<StateFolder> Open(const std::filesystem::path& path,
                                          const MemoryBudget& budget);

  // A lone daemon's store as it was last saved, only to read. It changes no file.
  static absl::StatusOr<std::unique_ptr<Store>> Peek(const std::filesystem::path& path);

  // A lone instance has only kLoneStore; open each at most once at a time. The open stores share
  // the budget's filters, and they and their SavedValues keep the folder open. Choose a row's shard
  // by the low bits of RowKey::low, as a store needs the other bits evenly spread.
  absl::StatusOr<std::unique_ptr<Store>> OpenStore(uint16_t shard = kLoneStore) const;
  // Deletes a shard's rows and named values. Its store must be closed.
  absl::Status DropStore(uint16_t shard) const;

  DiskUsage usage() const;

 private:
  explicit StateFolder(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  std::shared_ptr<Database> database_;
};

}  // namespace hindsight
