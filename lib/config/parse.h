#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

// Gives the text of `${NAME}` (the environment) or `${file:PATH}`, from what is inside the braces.
using SecretLookup = std::function<absl::StatusOr<std::string>(const std::string& reference)>;

// Errors are InvalidArgument and name `file_name`, the line and the way out.
absl::StatusOr<Settings> ParseSettings(std::string_view yaml, std::string_view file_name,
                                       const SecretLookup& secrets);

}  // namespace hindsight
