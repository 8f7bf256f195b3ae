#include "daemon/kafka/topic_admin.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace hindsight {
namespace {

constexpr int kAdminTimeoutMs = 10'000;

absl::StatusOr<EventHandle> AskAdmin(Client& client, const auto& send) {
  const QueueHandle queue(rd_kafka_queue_new(client.handle()));
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client.handle(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), kAdminTimeoutMs, nullptr, 0);
  send(options.get(), queue.get());
  EventHandle answer(rd_kafka_queue_poll(queue.get(), 2 * kAdminTimeoutMs));
  if (answer == nullptr) return client.Unreachable(RD_KAFKA_RESP_ERR__TIMED_OUT);
  if (const auto error = rd_kafka_event_error(answer.get())) return client.Unreachable(error);
  return answer;
}

}  // namespace

absl::Status CreateTopic(Client& client, const std::string& name, int partitions, int replicas,
                         const TopicConfig& config) {
  std::array<char, 256> problem{};
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> topic(
      rd_kafka_NewTopic_new(name.c_str(), partitions, replicas, problem.data(), problem.size()));
  if (topic == nullptr) return absl::InvalidArgumentError(problem.data());
  for (const auto& [key, value] : config)
    rd_kafka_NewTopic_set_config(topic.get(), key.c_str(), value.c_str());
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_NewTopic_t* topics = topic.get();
    rd_kafka_CreateTopics(client.handle(), &topics, 1, options, queue);
  };
  ASSIGN_OR_RETURN(const EventHandle answer, AskAdmin(client, send));
  size_t count = 0;
  const rd_kafka_topic_result_t* result = *rd_kafka_CreateTopics_result_topics(
      rd_kafka_event_CreateTopics_result(answer.get()), &count);
  const rd_kafka_resp_err_t error = rd_kafka_topic_result_error(result);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR || error == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS)
    return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format("cannot create the topic '{}': {}", name,
                                                   rd_kafka_topic_result_error_string(result)));
}

absl::StatusOr<TopicConfig> DescribeTopic(Client& client, const std::string& name) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, name.c_str()));
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_ConfigResource_t* resources = resource.get();
    rd_kafka_DescribeConfigs(client.handle(), &resources, 1, options, queue);
  };
  ASSIGN_OR_RETURN(const EventHandle answer, AskAdmin(client, send));
  size_t count = 0;
  const rd_kafka_ConfigResource_t* result = *rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
  if (const auto error = rd_kafka_ConfigResource_error(result)) return TopicError(name, error);
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(result, &count);
  TopicConfig config;
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    if (const char* value = rd_kafka_ConfigEntry_value(entry))
      config[rd_kafka_ConfigEntry_name(entry)] = value;
  }
  return config;
}

absl::Status DeleteRecordsBefore(Client& client, const Positions& positions) {
  const PartitionList list = PartitionListOf(positions);
  const Owned<rd_kafka_DeleteRecords_t, rd_kafka_DeleteRecords_destroy> request(
      rd_kafka_DeleteRecords_new(list.get()));
  const auto send = [&](auto* options, auto* queue) {
    rd_kafka_DeleteRecords_t* requests = request.get();
    rd_kafka_DeleteRecords(client.handle(), &requests, 1, options, queue);
  };
  ASSIGN_OR_RETURN(const EventHandle answer, AskAdmin(client, send));
  const rd_kafka_topic_partition_list_t* results =
      rd_kafka_DeleteRecords_result_offsets(rd_kafka_event_DeleteRecords_result(answer.get()));
  for (const auto& result : std::span(results->elems, results->cnt)) {
    if (result.err != RD_KAFKA_RESP_ERR_NO_ERROR) return TopicError(result.topic, result.err);
  }
  return absl::OkStatus();
}

}  // namespace hindsight
