#pragma once

#include <filesystem>
#include <string>

#include "lib/base/status.h"

namespace hindsight {

// What the latest checkpoint in a state folder or backup holds, as YAML. It changes nothing, and a
// daemon may be running. With `verify` it reads every byte and checks it.
absl::StatusOr<std::string> DescribeState(const std::filesystem::path& folder, bool verify);

}  // namespace hindsight
