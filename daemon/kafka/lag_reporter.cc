#include "daemon/kafka/lag_reporter.h"

#include <spdlog/spdlog.h>

namespace hindsight {

absl::StatusOr<LagReporter> LagReporter::Open(const KafkaSettings& settings) {
  LagReporter reporter;
  ASSIGN_OR_RETURN(reporter.client_,
                   Client::Open(settings, {.fixed = {{"group.id", settings.group},
                                                     {"enable.auto.commit", "false"}}}));
  reporter.events_.reset(rd_kafka_queue_get_consumer(reporter.client_->handle()));
  return reporter;
}

void LagReporter::Report(const Positions& positions) {
  if (client_ == nullptr) return;
  client_->Poll();
  bool denied = false;
  using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
  while (const Event event{rd_kafka_queue_poll(events_.get(), 0)}) {
    denied |= rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
  }
  if (denied) {
    spdlog::info("this user may not use kafka.group, so lag tools will not show the daemon");
    events_.reset();
    client_.reset();
    return;
  }

  if (positions.empty() || positions == reported_) return;
  const PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const auto& [where, offset] : positions) {
    rd_kafka_topic_partition_list_add(list.get(), where.topic.c_str(), where.partition)->offset =
        offset;
  }
  rd_kafka_commit(client_->handle(), list.get(), /*async=*/1);
  reported_ = positions;
}

}  // namespace hindsight
