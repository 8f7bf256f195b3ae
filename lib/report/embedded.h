// Files that the build puts in the binary (see page/embed.cmake).
#pragma once

#include <string_view>

namespace hindsight {

extern const std::string_view kPageHtml;
extern const std::string_view kSchemasJson;

}  // namespace hindsight
