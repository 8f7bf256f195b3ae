// Commits offsets for a consumer group, only so that lag tools can see them. Nothing reads them
// back, so a commit that fails, for want of an ACL say, costs nothing.
#pragma once

#include <memory>

#include "daemon/kafka/client.h"
#include "daemon/kafka/position.h"

namespace hindsight {

class LagReporter {
 public:
  static absl::StatusOr<LagReporter> Open(const KafkaSettings& settings);

  // Does not wait for the answer.
  void Report(const Positions& positions);

 private:
  std::unique_ptr<Client> client_;
  QueueHandle events_;
  Positions reported_;
};

}  // namespace hindsight
