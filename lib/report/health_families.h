// What the daemon says of itself. Declared here so that the reference page lists it too.
#pragma once

#include <array>

#include "lib/report/exposition.h"

namespace hindsight {

inline constexpr Family kReadyFamily{"hindsight_ready", "",
                                     "1 once the daemon has caught up with its topics."};

inline constexpr std::array kHealthFamilies = {&kReadyFamily};

}  // namespace hindsight
