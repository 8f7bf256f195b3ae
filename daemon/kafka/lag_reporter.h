// Sets a consumer group's offsets, only so that lag tools can see them. Nothing reads them back, so
// a failure, for want of an ACL say, costs nothing.
#pragma once

#include <memory>
#include <string>

#include "daemon/kafka/client.h"
#include "daemon/kafka/position.h"

namespace hindsight {

class LagReporter {
 public:
  static absl::StatusOr<LagReporter> Open(const KafkaSettings& settings);

  // Never waits. Call it now and then: it does nothing once Kafka has taken these positions.
  void Report(const Positions& positions);

 private:
  void TakeAnswer();

  std::string group_;
  std::unique_ptr<Client> client_;
  QueueHandle answers_;
  Positions sent_;
  bool awaits_answer_ = false;
  bool refused_ = false;
};

}  // namespace hindsight
