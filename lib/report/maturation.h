// How a monitor's labels are coming in: feeds, delay curves, open cases and what is still to come.
#pragma once

#include <string>
#include <vector>

#include "lib/report/report.h"

namespace hindsight {

struct FeedState {
  std::string source;
  std::string side;
  Time latest = kNever;
  Time short_since = kNever;  // Where labels still come, but too few.
  Duration usual_quiet{};
  bool stalled = false;
};

// In order of name. `reading` keeps them.
absl::StatusOr<std::vector<FeedState>*> FeedStates(Reading& reading);
std::string DescribeStall(const FeedState& feed);

absl::Status AddMaturation(MonitorReport& report);
Families MaturationFamilies();

}  // namespace hindsight
