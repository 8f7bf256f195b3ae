#pragma once

#include <functional>
#include <string>

#include "daemon/serve/lone_work.h"
#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

struct ServeOptions {
  Settings settings;
  // For SIGHUP. Without it, SIGHUP ends the process.
  std::function<absl::StatusOr<Settings>()> reload;
  bool accept_new_cluster = false;
  // Called once, when the first figures are served.
  std::function<void(const std::string& url)> on_ready;
};

// Runs the daemon until SIGTERM or SIGINT, or a failure that no retry can mend.
absl::Status Serve(const ServeOptions& options, OpenWork open_work = OpenLoneWork);

}  // namespace hindsight
