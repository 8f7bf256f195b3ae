#pragma once

#include <filesystem>
#include <memory>
#include <thread>
#include <vector>

#include "lib/base/status.h"

namespace hindsight {

// A private folder under $TMPDIR that goes when this object does, or when a signal such as SIGINT
// or SIGTERM ends the process. One left by SIGKILL goes when the same user next makes one.
// A process has at most one at a time.
class TemporaryFolder {
 public:
  static absl::StatusOr<std::unique_ptr<TemporaryFolder>> Make();
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  TemporaryFolder(std::filesystem::path path, int lock);

  std::filesystem::path path_;
  int lock_;
  std::vector<int> caught_;
  std::thread remover_;
};

}  // namespace hindsight
