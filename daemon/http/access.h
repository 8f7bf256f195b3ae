// Who may see what. docs/operations.md gives the rules as a table.
#pragma once

#include <optional>

#include "daemon/http/message.h"
#include "lib/config/settings.h"

namespace hindsight {

enum class Audience { kProbe, kScraper, kPerson };

Audience AudienceOf(std::string_view path);

bool HasAuthentication(const HttpSettings& settings);

// The answer to a request that may not be served, or none.
std::optional<HttpResponse> Refusal(const HttpRequest& request, const HttpSettings& settings,
                                    bool listens_on_loopback);

}  // namespace hindsight
