// Whether each feed of labels is still delivering.
#pragma once

#include <string>
#include <vector>

#include "lib/report/views/reading.h"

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

}  // namespace hindsight
