// What the daemon says of itself.
#pragma once

#include "daemon/serve/source_reader.h"
#include "daemon/store/state_folder.h"
#include "lib/report/writers/exposition.h"

namespace hindsight {

struct ShardHealth {
  std::string trouble;  // Empty while it is up.
  Time clock = kNever;
  struct Held {
    double rebuilt = 0;
    int64_t restored_rows = 0;
  };
  std::optional<Held> held;  // By this instance.
};

struct Health {
  ReadingProgress progress;
  Time clock = kNever;
  DiskUsage disk;
  uint64_t memory_budget = 0;
  bool config_is_current = true;    // The last reload, if any, was accepted.
  std::vector<ShardHealth> shards;  // None outside a cluster.

  int64_t unread() const;
  std::string WhyNotReady() const;
  // With the memory, CPU time and clock lag of this moment, so that a stuck daemon shows.
  Exposition Expose(bool ready) const;
};

}  // namespace hindsight
