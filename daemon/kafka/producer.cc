#include "daemon/kafka/producer.h"

#include <fmt/format.h>

namespace hindsight {

absl::StatusOr<Producer> Producer::Open(const KafkaSettings& settings, size_t buffer_bytes) {
  const ClientOptions options{
      .type = RD_KAFKA_PRODUCER,
      .defaults = {{"compression.type", "lz4"},
                   {"enable.idempotence", "true"},
                   {"linger.ms", "50"},
                   {"message.timeout.ms", "30000"},
                   {"partitioner", "murmur2_random"},
                   {"queue.buffering.max.kbytes", fmt::to_string(buffer_bytes >> 10)},
                   {"queue.buffering.max.messages", fmt::to_string(buffer_bytes >> 9)},
                   {"topic.metadata.propagation.max.ms", "5000"}}};
  Producer producer;
  ASSIGN_OR_RETURN(producer.client_, Client::Open(settings, options));
  return producer;
}

absl::Status Producer::Send(const std::string& topic, const Message& message) {
  while (client_->deliveries().failed == failures_told_) {
    absl::Status status = Offer(topic, message);
    if (!absl::IsResourceExhausted(status)) return status;
    client_->Poll(Duration(100));
  }
  return client_->deliveries().last_failure;
}

absl::Status Producer::Offer(const std::string& topic, const Message& message) {
  // Delivered records keep their room in the queue until their reports are taken in.
  if (++offered_ % 1024 == 0) client_->Poll();

  Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers;
  if (!message.headers.empty()) headers.reset(rd_kafka_headers_new(message.headers.size()));
  for (const auto& [name, value] : message.headers) {
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(),
                        std::ssize(value));
  }
  const int64_t millis = message.timestamp == kNever ? 0 : ToMillis(message.timestamp);
  const char* key = message.key.empty() ? nullptr : message.key.data();
  const rd_kafka_resp_err_t error = rd_kafka_producev(
      client_->handle(), RD_KAFKA_V_TOPIC(topic.c_str()), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
      RD_KAFKA_V_KEY(key, message.key.size()),
      RD_KAFKA_V_VALUE(const_cast<char*>(message.value.data()), message.value.size()),
      RD_KAFKA_V_TIMESTAMP(millis), RD_KAFKA_V_HEADERS(headers.get()), RD_KAFKA_V_END);
  if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    return absl::ResourceExhaustedError(fmt::format("topic '{}': too many records wait", topic));
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return TopicError(topic, error);
  std::ignore = headers.release();  // The record owns them now.
  return absl::OkStatus();
}

absl::Status Producer::Flush(Duration patience) {
  if (const auto error = rd_kafka_flush(client_->handle(), static_cast<int>(patience.count()))) {
    return client_->Unreachable(error);
  }
  const Client::Deliveries& deliveries = client_->deliveries();
  const bool failed = std::exchange(failures_told_, deliveries.failed) < deliveries.failed;
  return failed ? deliveries.last_failure : absl::OkStatus();
}

const Client::Deliveries& Producer::deliveries() {
  client_->Poll();
  return client_->deliveries();
}

}  // namespace hindsight
