// Each parser of ours, behind a function that takes any bytes and aborts on a broken promise.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace hindsight {

// Gives how many values or events it could read, which shows that a seed reaches past the door.
using FuzzTarget = size_t (*)(std::string_view input);

// By the name of the target's folder under seeds/.
const std::map<std::string, FuzzTarget>& FuzzTargets();

}  // namespace hindsight
