// Requests and responses, apart from the sockets that carry them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hindsight {

struct HttpRequest {
  std::string path;
  std::multimap<std::string, std::string> query;  // Decoded.
  std::string host;                               // This and the rest are headers.
  std::string authorization;
  bool accepts_gzip = false;

  // From a request's target, such as `/api/v1/report?window=7d`.
  static HttpRequest For(std::string_view target);
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
  // Set where `body` is held as gzip: its size once the server has inflated it for the client.
  std::optional<size_t> plain_bytes;

  // For a client that takes gzip. Compresses the body, unless it is too short to gain.
  void Gzip();
};

}  // namespace hindsight
