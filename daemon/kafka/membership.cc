#include "daemon/kafka/membership.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace hindsight {

absl::StatusOr<std::unique_ptr<Membership>> Membership::Join(const KafkaSettings& settings,
                                                             const std::string& group,
                                                             const std::string& topic,
                                                             const std::string& instance) {
  auto member = std::make_unique<Membership>();
  member->group_ = group;
  const ClientOptions options{
      .defaults = {{"group.instance.id", instance}, {"heartbeat.interval.ms", "1000"}},
      .fixed = {
          {"group.id", group},
          {"allow.auto.create.topics", "false"},
          {"enable.auto.commit", "false"},
          {"enabled_events", fmt::to_string(RD_KAFKA_EVENT_REBALANCE)},
          // The cooperative assignor moves less, but can hang or crash before librdkafka 2.10.
          {"partition.assignment.strategy", "range"}}};
  ASSIGN_OR_RETURN(member->client_, Client::Open(settings, options));
  member->events_.reset(rd_kafka_queue_get_consumer(member->client_->handle()));
  const PartitionList topics(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(topics.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  if (const auto error = rd_kafka_subscribe(member->client_->handle(), topics.get()))
    return TopicError(topic, error);
  return member;
}

Membership::~Membership() {
  events_.reset();
  // Closing would wait for the coordinator, and a static member has nothing to tell it.
  if (client_ != nullptr) client_->Abandon();
}

absl::Status Membership::Poll() {
  client_->Poll();
  absl::Status trouble;
  while (const EventHandle event{rd_kafka_queue_poll(events_.get(), 0)}) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) {
      Rebalance(event.get());
    } else if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
      trouble = absl::UnavailableError(
          fmt::format("the group '{}': {}", group_, rd_kafka_event_error_string(event.get())));
    }
  }
  std::array<char, 512> reason{};
  if (rd_kafka_fatal_error(client_->handle(), reason.data(), reason.size()) ==
      RD_KAFKA_RESP_ERR_NO_ERROR) {
    return trouble;
  }
  ended_ = true;
  partitions_.clear();
  return absl::AbortedError(
      fmt::format("the group '{}' has dropped this instance ({}). If this goes on, two instances "
                  "share a group.instance.id, or started from copies of one state_dir",
                  group_, reason.data()));
}

void Membership::Rebalance(rd_kafka_event_t* event) {
  if (rd_kafka_event_error(event) != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    if (rd_kafka_assignment_lost(client_->handle()) != 0) partitions_.clear();
    rd_kafka_assign(client_->handle(), nullptr);
    return;
  }
  const rd_kafka_topic_partition_list_t* assigned = rd_kafka_event_topic_partition_list(event);
  partitions_.clear();
  for (const auto& one : std::span(assigned->elems, assigned->cnt))
    partitions_.insert(one.partition);
  const PartitionList nothing_to_fetch(rd_kafka_topic_partition_list_new(0));
  rd_kafka_assign(client_->handle(), nothing_to_fetch.get());
}

Duration Membership::session_timeout() const {
  return Duration(std::stoll(client_->Property("session.timeout.ms")));
}

}  // namespace hindsight
