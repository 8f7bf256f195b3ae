#include "daemon/registry/registry_client.h"

#include <fmt/format.h>
#include <httplib.h>

#include <chrono>
#include <fstream>
#include <utility>

#include "daemon/host/clocks.h"
#include "daemon/host/web_address.h"

namespace hindsight {
namespace {

// Short, since reading waits meanwhile.
constexpr std::chrono::seconds kRegistryPatience(3);

std::string DescribeFailure(httplib::Error error) {
  if (error == httplib::Error::SSLServerVerification) {
    return "its certificate is not trusted, or is for another host; see `schema_registry.ca_file`";
  }
  return fmt::format("it cannot be reached ({} error)", httplib::to_string(error));
}

}  // namespace

RegistryClient::RegistryClient(std::string origin, std::string prefix)
    : origin_(std::move(origin)),
      prefix_(std::move(prefix)),
      http_(std::make_unique<httplib::Client>(origin_)) {}

RegistryClient::~RegistryClient() = default;

absl::StatusOr<std::unique_ptr<RegistryClient>> RegistryClient::Open(
    const RegistrySettings& settings) {
  const std::optional<WebAddress> address = WebAddress::Parse(settings.url);
  if (!address || address->origin.find("://") == std::string::npos) {
    return absl::InvalidArgumentError(
        "schema_registry.url: give one address, such as https://registry:8081, and any credentials "
        "as `username` and `password`");
  }
  if (!settings.ca_file.empty() && !std::ifstream(settings.ca_file)) {
    return absl::InvalidArgumentError(
        fmt::format("schema_registry.ca_file: cannot read {}", settings.ca_file));
  }
  std::unique_ptr<RegistryClient> client(new RegistryClient(address->origin, address->prefix));
  httplib::Client& http = *client->http_;
  http.set_connection_timeout(kRegistryPatience);
  http.set_read_timeout(kRegistryPatience);
  http.set_write_timeout(kRegistryPatience);
  http.set_url_encode(false);
  http.set_default_headers(
      {{"Accept", "application/vnd.schemaregistry.v1+json, application/json"}});
  if (!settings.ca_file.empty()) http.set_ca_cert_path(settings.ca_file);
  if (!settings.username.empty()) http.set_basic_auth(settings.username, settings.password);
  if (!settings.token.empty()) http.set_bearer_token_auth(settings.token);
  return client;
}

absl::StatusOr<RegistryClient::Answer> RegistryClient::Get(const std::string& path) {
  const auto deadline = TickNow() + 3 * kRegistryPatience;
  Answer answer;
  const httplib::Result result = http_->Get(prefix_ + path, [&](const char* data, size_t size) {
    answer.body.append(data, size);
    return answer.body.size() <= kLargestSchema && TickNow() < deadline;
  });
  if (answer.body.size() > kLargestSchema) {
    return absl::NotFoundError(fmt::format("it is larger than {} MiB", kLargestSchema >> 20));
  }
  if (!result) return Unavailable(DescribeFailure(result.error()));
  answer.status = result->status;
  if (answer.status == 200 || answer.status == 404) return answer;
  const bool refused = answer.status == 401 || answer.status == 403;
  return Unavailable(fmt::format("it answers HTTP {}{}", answer.status,
                                 refused ? "; check the credentials under `schema_registry`" : ""));
}

absl::Status RegistryClient::Unavailable(std::string_view cause) const {
  return absl::UnavailableError(fmt::format("schema registry {}{}: {}", origin_, prefix_, cause));
}

std::string RegistryClient::EncodeSegment(const std::string& text) {
  return httplib::detail::encode_query_param(text);
}

}  // namespace hindsight
