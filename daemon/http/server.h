// A read-only HTTP server that no client can hold up.
//
// One thread does all socket I/O and never blocks, so a slow or idle client costs only a place
// among the connections, and loses it when another needs it. Scrapes and probes are answered on a
// thread of their own, so they never queue behind a report.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "daemon/http/message.h"
#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

class HttpServer {
 public:
  // Called on several threads, and only for a GET or HEAD that access.h lets through.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // `listen` is HOST:PORT. Port 0 takes any free one.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& listen,
                                                           const HttpSettings& settings,
                                                           Handler handler);
  virtual ~HttpServer() = default;

  // Reads the certificate again. Calling the result puts it and the credentials in force.
  virtual absl::StatusOr<std::function<void()>> Prepare(const HttpSettings& settings) = 0;

  virtual std::string url() const = 0;
};

}  // namespace hindsight
