#pragma once

#include <chrono>

#include "lib/base/time.h"

namespace hindsight {

inline Time WallTime() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

}  // namespace hindsight
