// What a daemon does behind its listener and signals: alone, or as a member of a cluster.
#pragma once

#include <memory>

#include "daemon/serve/publisher.h"
#include "daemon/store/memory_budget.h"

namespace hindsight {

// What the daemon provides. It outlives the work.
struct Station {
  std::shared_ptr<const Settings> settings;
  bool accept_new_cluster = false;
  MemoryBudget budget;
  Publisher publisher;
  bool config_is_current = true;  // The last reload, if any, was accepted.
};

// One thread drives it. A failure, but for Reload's, ends the process.
class Work {
 public:
  virtual ~Work() = default;

  // Waits a moment if there is nothing to do.
  virtual absl::Status Step() = 0;
  // A failure changes nothing. After a success these become the station's settings.
  virtual absl::Status Reload(const std::shared_ptr<const Settings>& settings) = 0;
  virtual absl::Status Publish() = 0;
  virtual absl::Status Save() = 0;
};

using OpenWork = absl::StatusOr<std::unique_ptr<Work>> (*)(Station& station);

}  // namespace hindsight
