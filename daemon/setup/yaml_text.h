// A user's text within a config, a comment or a line for the terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hindsight {

// On one line, and quoted unless a config would read it back as it is.
std::string YamlText(std::string_view text);
std::string YamlList(const std::vector<std::string>& items);

}  // namespace hindsight
