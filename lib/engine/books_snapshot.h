#pragma once

#include <memory>

#include "lib/engine/books.h"
#include "lib/engine/snapshot.h"

namespace hindsight {

// `books` are settled, and `saved` holds their pieces.
std::shared_ptr<const MonitorSnapshot> SnapshotOf(Books books,
                                                  std::shared_ptr<const MonitorSettings> settings,
                                                  Time as_of,
                                                  std::shared_ptr<const SavedValues> saved);

}  // namespace hindsight
