#pragma once

#include <map>
#include <string>

namespace hindsight {

using Query = std::multimap<std::string, std::string>;  // A URL's parameters, decoded.

}  // namespace hindsight
