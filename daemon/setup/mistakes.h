// Signs that a config does not mean what its author thinks.
#pragma once

#include <string>
#include <vector>

#include "daemon/setup/evidence.h"

namespace hindsight {

struct Mistake {
  std::string problem;
  std::string fix;
};

// From the fields of one stream, whatever its events decode to.
void FindFieldMistakes(const MonitorSettings& monitor, StreamChoice stream,
                       const StreamProfile& profile, std::vector<Mistake>& mistakes);
void FindEventMistakes(const MonitorSettings& monitor, const Evidence& evidence, Time now,
                       std::vector<Mistake>& mistakes);

}  // namespace hindsight
