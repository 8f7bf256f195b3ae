#pragma once

#include <chrono>

#include "lib/base/time.h"

namespace hindsight {

inline Time WallTime() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

// For timers, which must not jump when the wall clock is set.
using Tick = std::chrono::steady_clock::time_point;
inline Tick TickNow() { return std::chrono::steady_clock::now(); }
inline Duration Since(Tick start) { return std::chrono::floor<Duration>(TickNow() - start); }

}  // namespace hindsight
