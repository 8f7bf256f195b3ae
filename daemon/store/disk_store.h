// A write-back store: rows gather in memory, and a commit writes them to disk in one sorted piece.
// A new row costs the disk no read while the filters fit in memory. After a commit has failed,
// every later one does, and the store must be opened again.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "daemon/store/database.h"
#include "lib/engine/store.h"

namespace hindsight {

absl::StatusOr<std::unique_ptr<Store>> OpenDiskStore(std::shared_ptr<Database> database,
                                                     uint16_t shard);

// An empty store that asks for its database at its first commit. The shard must be empty there.
using DatabaseOpener = std::function<absl::StatusOr<std::shared_ptr<Database>>()>;
std::unique_ptr<Store> MakeLazyDiskStore(DatabaseOpener open, uint16_t shard);

absl::Status DropDiskStore(Database& database, uint16_t shard);

}  // namespace hindsight
