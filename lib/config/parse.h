#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

inline constexpr size_t kLargestConfig = size_t{1} << 20;

// Gives the text of `${NAME}` (the environment) or `${file:PATH}`, from what is inside the braces.
using SecretLookup = std::function<absl::StatusOr<std::string>(const std::string& reference)>;

// Errors are InvalidArgument and name `file_name`, the line and the way out.
absl::StatusOr<Settings> ParseSettings(std::string_view yaml, std::string_view file_name,
                                       const SecretLookup& secrets);

// The JSON Schema of a config, and a Markdown table of its keys.
std::string SettingsSchema();
std::string SettingsTable();

}  // namespace hindsight
