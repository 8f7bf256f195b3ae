#pragma once

#include <spdlog/spdlog.h>

#include <string>

#include "daemon/host/clocks.h"
#include "lib/base/status.h"
#include "lib/base/text.h"

namespace hindsight {

// Says each trouble when it starts, again each minute, and when it is over.
class TroubleLog {
 public:
  TroubleLog(std::string prefix, std::string when_over)
      : prefix_(std::move(prefix)), when_over_(std::move(when_over)) {}

  void Tell(const absl::Status& trouble) {
    if (trouble == trouble_ && (trouble.ok() || Since(told_) < kMinute)) return;
    trouble_ = trouble;
    told_ = TickNow();
    if (trouble.ok()) return spdlog::info("{}{}", prefix_, when_over_);
    spdlog::warn("{}{}. Trying again", prefix_, ToStd(trouble.message()));
  }
  bool calm() const { return trouble_.ok(); }

 private:
  std::string prefix_;
  std::string when_over_;
  absl::Status trouble_;
  Tick told_;
};

}  // namespace hindsight
