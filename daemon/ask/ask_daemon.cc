#include "daemon/ask/ask_daemon.h"

#include <fmt/format.h>
#include <httplib.h>

#include <chrono>

#include "daemon/host/web_address.h"

namespace hindsight {

std::string AddressOf(const Settings& settings) {
  const size_t colon = settings.listen.rfind(':');
  std::string host = settings.listen.substr(0, colon);
  if (host.empty() || host == "0.0.0.0") host = "127.0.0.1";
  if (host == "[::]") host = "[::1]";
  return fmt::format("{}://{}:{}", settings.http.certificate_file.empty() ? "http" : "https", host,
                     settings.listen.substr(colon + 1));
}

absl::StatusOr<ApiResponse> AskDaemon(const std::string& address, const HttpSettings& http,
                                      std::string_view path, const Query& query) {
  const std::optional<WebAddress> server = WebAddress::Parse(address);
  if (!server) {
    return absl::InvalidArgumentError(
        "--url takes an address such as http://127.0.0.1:9787; credentials come from --config");
  }
  httplib::Client client(server->origin);
  client.set_connection_timeout(std::chrono::seconds(5));
  client.set_read_timeout(std::chrono::minutes(2));
  client.set_url_encode(false);
  if (!http.certificate_file.empty()) client.set_ca_cert_path(http.certificate_file);
  if (!http.username.empty()) client.set_basic_auth(http.username, http.password);
  if (!http.token.empty()) client.set_bearer_token_auth(http.token);

  const httplib::Result result =
      client.Get(httplib::append_query_params(server->prefix + std::string(path), query));
  if (!result) {
    return absl::UnavailableError(
        fmt::format("no daemon answers at {} ({} error); to read files, give --predictions",
                    address, httplib::to_string(result.error())));
  }
  return ApiResponse{result->status, result->get_header_value("Content-Type"), result->body};
}

}  // namespace hindsight
