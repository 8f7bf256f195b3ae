#pragma once

#include <memory>

#include "daemon/store/memory_budget.h"
#include "lib/engine/store.h"

namespace hindsight {

// A store for one run over files. It touches no disk until its first commit, so checkpoint only
// when MemoryBudget::Full says so. It then spills to a folder under $TMPDIR, which goes when the
// store and its SavedValues do, or when a signal ends the process.
std::unique_ptr<Store> MakeSpillingStore(const MemoryBudget& budget);

}  // namespace hindsight
