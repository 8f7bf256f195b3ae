#include "daemon/kafka/inspector.h"

#include <span>

namespace hindsight {
namespace {

rd_kafka_resp_err_t FirstError(const rd_kafka_metadata_topic_t& topic) {
  if (topic.err != RD_KAFKA_RESP_ERR_NO_ERROR) return topic.err;
  for (const auto& partition : std::span(topic.partitions, topic.partition_cnt)) {
    if (partition.leader < 0) return RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

std::string ClusterId(const Client& client) {
  char* text = rd_kafka_clusterid(client.handle(), /*timeout_ms=*/0);
  if (text == nullptr) return "";
  std::string id = text;
  rd_kafka_mem_free(client.handle(), text);
  return id;
}

}  // namespace

absl::StatusOr<Inspector> Inspector::Open(const KafkaSettings& settings,
                                          const std::set<std::string>& topics) {
  Inspector inspector;
  inspector.settings_ = settings;
  inspector.names_ = topics;
  RETURN_IF_ERROR(inspector.OpenClient());
  return inspector;
}

absl::Status Inspector::OpenClient() {
  topics_.clear();
  // Under read_committed, the end would stop short at an open transaction and hide what follows.
  ASSIGN_OR_RETURN(client_,
                   Client::Open(settings_, {.fixed = {{"isolation.level", "read_uncommitted"},
                                                      {"allow.auto.create.topics", "false"}}}));
  for (const std::string& name : names_) {
    ASSIGN_OR_RETURN(topics_.emplace_back(), client_->OpenTopic(name));
  }
  leaders_in_doubt_ = false;
  return absl::OkStatus();
}

absl::StatusOr<ClusterView> Inspector::Look() {
  if (leaders_in_doubt_) RETURN_IF_ERROR(OpenClient());
  ASSIGN_OR_RETURN(const Metadata metadata, client_->FetchMetadata());
  ClusterView view{.cluster_id = ClusterId(*client_)};
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    if (const rd_kafka_resp_err_t error = FirstError(topic)) {
      view.unreadable[topic.topic] = TopicError(topic.topic, error);
    } else {
      view.topics[topic.topic].resize(topic.partition_cnt);
    }
  }
  RETURN_IF_ERROR(FillOffsets(RD_KAFKA_OFFSET_BEGINNING, &OffsetRange::begin, view));
  RETURN_IF_ERROR(FillOffsets(RD_KAFKA_OFFSET_END, &OffsetRange::end, view));
  return view;
}

absl::Status Inspector::FillOffsets(int64_t which, int64_t OffsetRange::*field, ClusterView& view) {
  const PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const auto& [topic, partitions] : view.topics) {
    for (int32_t partition = 0; partition < std::ssize(partitions); ++partition) {
      rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = which;
    }
  }
  if (list->cnt == 0) return absl::OkStatus();
  // The protocol reads these two logical offsets as the times "earliest" and "latest".
  if (const auto error =
          rd_kafka_offsets_for_times(client_->handle(), list.get(), kRequestTimeoutMs)) {
    leaders_in_doubt_ = true;
    return client_->Unreachable(error);
  }
  for (const auto& answer : std::span(list->elems, list->cnt)) {
    if (answer.err != RD_KAFKA_RESP_ERR_NO_ERROR || answer.offset < 0) {
      view.unreadable[answer.topic] = TopicError(
          answer.topic, answer.err ? answer.err : RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE);
      view.topics.erase(answer.topic);
      leaders_in_doubt_ = true;
    } else if (const auto topic = view.topics.find(answer.topic); topic != view.topics.end()) {
      topic->second[answer.partition].*field = answer.offset;
    }
  }
  return absl::OkStatus();
}

}  // namespace hindsight
