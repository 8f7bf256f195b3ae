#include "daemon/host/web_address.h"

#include <regex>

namespace hindsight {

std::optional<WebAddress> WebAddress::Parse(const std::string& url) {
  constexpr size_t kLongestUrl = 2048;  // std::regex takes stack for each character.
  const std::regex form(
      R"(((?:https?://)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?)(/[^?#@,\s]*?)?/?)");
  std::smatch parts;
  if (url.size() > kLongestUrl || !std::regex_match(url, parts, form)) return std::nullopt;
  return WebAddress{parts[1], parts[2] == "/" ? "" : parts[2].str()};
}

}  // namespace hindsight
