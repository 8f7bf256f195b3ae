#include "daemon/http/access.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>

namespace hindsight {
namespace {

// Compares digests, so that the time taken tells neither the secret's bytes nor its length.
bool IsSecret(absl::string_view given, absl::string_view secret) {
  const auto digest = [](absl::string_view text) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes;
    SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data());
    return bytes;
  };
  return !secret.empty() &&
         CRYPTO_memcmp(digest(given).data(), digest(secret).data(), SHA256_DIGEST_LENGTH) == 0;
}

bool IsAuthenticated(const std::string& authorization, const HttpSettings& settings) {
  using Halves = std::pair<absl::string_view, absl::string_view>;
  const Halves header = absl::StrSplit(authorization, absl::MaxSplits(' ', 1));
  const absl::string_view credentials = absl::StripAsciiWhitespace(header.second);
  if (absl::EqualsIgnoreCase(header.first, "Bearer")) return IsSecret(credentials, settings.token);

  std::string decoded;
  if (!absl::EqualsIgnoreCase(header.first, "Basic") ||
      !absl::Base64Unescape(credentials, &decoded)) {
    return false;
  }
  // A browser cannot send a bearer token, so the token also serves as anyone's password.
  const Halves login = absl::StrSplit(decoded, absl::MaxSplits(':', 1));
  return IsSecret(login.second, settings.token) ||
         (IsSecret(login.second, settings.password) && login.first == settings.username);
}

// Any web site can point a name of its own at 127.0.0.1 and then read what is served there. Its
// requests carry that name, which can be neither `localhost` nor an address.
bool NamesThisMachine(absl::string_view host) {
  if (absl::StartsWith(host, "[")) return true;
  host = host.substr(0, host.find(':'));
  return absl::EqualsIgnoreCase(host, "localhost") ||
         host.find_first_not_of("0123456789.") == absl::string_view::npos;
}

}  // namespace

Audience AudienceOf(std::string_view path) {
  if (path == "/healthz" || path == "/readyz") return Audience::kProbe;
  return path == "/metrics" ? Audience::kScraper : Audience::kPerson;
}

bool HasAuthentication(const HttpSettings& settings) {
  return !settings.token.empty() || !settings.username.empty() || !settings.password.empty();
}

std::optional<HttpResponse> Refusal(const HttpRequest& request, const HttpSettings& settings,
                                    bool listens_on_loopback) {
  const Audience audience = AudienceOf(request.path);
  if (audience == Audience::kProbe) return std::nullopt;
  if (HasAuthentication(settings)) {
    if (IsAuthenticated(request.authorization, settings)) return std::nullopt;
    HttpResponse refusal{401, "Authentication is needed.\n"};
    refusal.headers.emplace_back("WWW-Authenticate", R"(Basic realm="hindsight", charset="UTF-8")");
    if (!settings.token.empty()) {
      refusal.headers.emplace_back("WWW-Authenticate", R"(Bearer realm="hindsight")");
    }
    return refusal;
  }
  if (settings.expose_without_authentication) return std::nullopt;
  if (listens_on_loopback ? NamesThisMachine(request.host) : audience == Audience::kScraper) {
    return std::nullopt;
  }
  return HttpResponse{
      403, std::string(listens_on_loopback
                           ? "This is served only as localhost or by address. "
                           : "Beyond loopback, only /metrics and the probes are open. ") +
               "Set http.token, or http.username and http.password, or else "
               "http.expose_without_authentication: true.\n"};
}

}  // namespace hindsight
