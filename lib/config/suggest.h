#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hindsight {

// The one of `valid` that `word` most likely misspells. Empty when there are none.
std::string NearestWord(std::string_view word, const std::vector<std::string>& valid);

}  // namespace hindsight
