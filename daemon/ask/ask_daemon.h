// One request to the API of a running daemon.
#pragma once

#include <string>
#include <string_view>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/report/api.h"

namespace hindsight {

// Where a daemon with these settings answers on this machine.
std::string AddressOf(const Settings& settings);

// Signs in with `http`'s credentials, and trusts its certificate. Any HTTP answer is a success.
absl::StatusOr<ApiResponse> AskDaemon(const std::string& address, const HttpSettings& http,
                                      std::string_view path, const Query& query);

}  // namespace hindsight
