#pragma once

#include <filesystem>

#include "lib/base/status.h"

namespace hindsight {

// Copies the latest checkpoint in `from`, which a daemon may be serving, to `to`, which holds no
// state. The copy is a state folder like any other, every byte of it checked on the way, and it
// appears whole or not at all. A restore is the same copy the other way.
absl::Status CopyState(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace hindsight
