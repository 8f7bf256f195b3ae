#pragma once

#include <memory>
#include <string>

#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace httplib {
class Client;
}

namespace hindsight {

inline constexpr size_t kLargestSchema = size_t{4} << 20;

// GET requests to one registry. Not thread-safe. No message holds a credential.
class RegistryClient {
 public:
  struct Answer {
    int status = 0;
    std::string body;
  };

  static absl::StatusOr<std::unique_ptr<RegistryClient>> Open(const RegistrySettings& settings);
  ~RegistryClient();

  // Unavailable unless the answer is 200 or 404, and NotFound if it is past kLargestSchema.
  absl::StatusOr<Answer> Get(const std::string& path);

  absl::Status Unavailable(std::string_view cause) const;

  static std::string EncodeSegment(const std::string& text);

 private:
  RegistryClient(std::string origin, std::string prefix);

  std::string origin_;
  std::string prefix_;
  std::unique_ptr<httplib::Client> http_;
};

}  // namespace hindsight
