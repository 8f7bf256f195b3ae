// What the daemon says of itself.
#pragma once

#include "daemon/serve/source_reader.h"
#include "daemon/store/state_folder.h"
#include "lib/report/exposition.h"

namespace hindsight {

struct Health {
  ReadingProgress progress;
  Time clock = kNever;
  DiskUsage disk;
  uint64_t memory_budget = 0;
  bool config_is_current = true;  // The last reload, if any, was accepted.

  int64_t unread() const;
  // With the memory, CPU time and clock lag of this moment, so that a stuck daemon shows.
  Exposition Expose(bool ready) const;
};

}  // namespace hindsight
