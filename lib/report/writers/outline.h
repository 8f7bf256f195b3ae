#pragma once

#include <string>

#include "lib/base/status.h"

namespace hindsight {

// A JSON object as a person reads it: indented names and figures, and lists of objects as tables.
// Commands that answer in JSON get their text from this, so the two cannot disagree.
absl::StatusOr<std::string> Outline(const std::string& json);

// The message of an API failure, or empty if `json` is not one.
std::string ErrorIn(const std::string& json);

}  // namespace hindsight
