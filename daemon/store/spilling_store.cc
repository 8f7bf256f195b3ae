#include "daemon/store/spilling_store.h"

#include "daemon/store/disk_store.h"
#include "daemon/store/store_numbers.h"
#include "daemon/store/temporary_folder.h"

namespace hindsight {
namespace {

struct Spill {
  std::unique_ptr<TemporaryFolder> folder;
  std::shared_ptr<Database> database;  // Closes before its folder goes.
};

absl::StatusOr<std::shared_ptr<Database>> OpenSpill(const MemoryBudget& budget) {
  const auto spill = std::make_shared<Spill>();
  ASSIGN_OR_RETURN(spill->folder, TemporaryFolder::Make());
  const DatabaseOptions options{budget.block_cache, budget.filters, /*temporary=*/true};
  ASSIGN_OR_RETURN(spill->database, Database::Open(spill->folder->path() / "state", options));
  return std::shared_ptr<Database>(spill, spill->database.get());
}

}  // namespace

std::unique_ptr<Store> MakeSpillingStore(const MemoryBudget& budget) {
  return MakeLazyDiskStore([budget] { return OpenSpill(budget); }, kLoneStore);
}

}  // namespace hindsight
