#pragma once

#include <string>

#include "lib/base/status.h"

namespace hindsight {

// Stops one byte past `limit`, so that the caller can refuse an endless file quickly. A failure is
// an InvalidArgument, as it is a config that names such files.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path, size_t limit);

}  // namespace hindsight
