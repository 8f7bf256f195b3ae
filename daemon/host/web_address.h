#pragma once

#include <optional>
#include <string>

namespace hindsight {

// Where a server is, split as an HTTP client wants it.
struct WebAddress {
  std::string origin;  // [SCHEME://]HOST[:PORT]
  std::string prefix;  // Of every path. Empty, or with no slash at its end.

  // None for a list, or an address with credentials, a query or a fragment.
  static std::optional<WebAddress> Parse(const std::string& url);
};

}  // namespace hindsight
