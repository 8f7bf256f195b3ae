// Writes records, once each and in order, to the partitions that a Java producer would choose.
#pragma once

#include <memory>
#include <string>

#include "daemon/kafka/client.h"
#include "lib/decode/decoder.h"

namespace hindsight {

class Producer {
 public:
  // Does not connect; Reach tells within seconds whether the brokers answer.
  static absl::StatusOr<Producer> Open(const KafkaSettings& settings,
                                       size_t buffer_bytes = 32 << 20);
  absl::Status Reach() { return client_->FetchMetadata().status(); }

  // Queues a copy, waiting for room. Fails as soon as any earlier record has. A message with no
  // timestamp takes the present time, and its origin is not used.
  absl::Status Send(const std::string& topic, const Message& message);
  // Queues a copy, or fails with ResourceExhausted. Earlier failures show only in `deliveries()`.
  absl::Status Offer(const std::string& topic, const Message& message);

  // Waits until every record is acknowledged or has failed, which takes 30 s at most. Tells of
  // a failure since the last flush.
  absl::Status Flush(Duration patience = kMinute);
  const Client::Deliveries& deliveries();

 private:
  std::unique_ptr<Client> client_;
  size_t offered_ = 0;
  int64_t failures_told_ = 0;
};

}  // namespace hindsight
