#include "daemon/kafka/embedded_broker.h"

namespace hindsight {

absl::StatusOr<EmbeddedBroker> EmbeddedBroker::Start() {
  EmbeddedBroker broker;
  ASSIGN_OR_RETURN(broker.host_, Client::Open({.brokers = ""}, {.type = RD_KAFKA_PRODUCER}));
  broker.cluster_.reset(rd_kafka_mock_cluster_new(broker.host_->handle(), /*broker_cnt=*/1));
  if (broker.cluster_ == nullptr) return absl::UnavailableError("cannot start the embedded broker");
  return broker;
}

absl::Status EmbeddedBroker::CreateTopic(const std::string& name, int partitions) {
  const rd_kafka_resp_err_t error = rd_kafka_mock_topic_create(
      cluster_.get(), name.c_str(), partitions, /*replication_factor=*/1);
  return error == RD_KAFKA_RESP_ERR_NO_ERROR ? absl::OkStatus() : TopicError(name, error);
}

}  // namespace hindsight
