// Copies rejected records to a topic, at least once while it takes them. It never stops the stream:
// what cannot be written is counted and dropped.
#pragma once

#include <string>
#include <vector>

#include "daemon/host/clocks.h"
#include "daemon/kafka/producer.h"

namespace hindsight {

class DeadLetters {
 public:
  struct Counts {
    int64_t written = 0;
    int64_t dropped = 0;
  };

  static absl::StatusOr<DeadLetters> Open(const KafkaSettings& settings);

  // `record` has its headers. One that is too large for a letter is only pointed to.
  void Send(const Message& record, std::string_view monitor, RejectReason reason,
            std::string_view detail);
  // Call before saving bookmarks, so that a crash repeats a dead letter and never skips one.
  void Flush();
  Counts counts();

 private:
  absl::Status Offer(const Message& letter);
  // Whether waiting is worth it: not soon after a wait that came to nothing.
  bool patient() const { return !gave_up_ || Since(*gave_up_) > kMinute; }

  std::string topic_;
  Producer producer_;
  int64_t refused_ = 0;
  std::optional<Tick> gave_up_;
};

}  // namespace hindsight
