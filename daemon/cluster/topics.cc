#include "daemon/cluster/topics.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>

#include "daemon/kafka/log_writer.h"
#include "daemon/kafka/topic_admin.h"

namespace hindsight {
namespace {

constexpr int kMostReplicas = 3;
constexpr int kLooksAfterCreating = 50;

struct TopicPlan {
  std::string name;
  size_t partitions = 1;
  TopicConfig required;
  TopicConfig advised;
};

// The control topic comes last: once it exists, a missing topic is one that was deleted.
std::vector<TopicPlan> PlanTopics(const KafkaSettings& kafka) {
  const ClusterNames names(kafka);
  // Shards delete what they are done with. Retention would go on while the cluster is stopped.
  const TopicConfig kept = {{"cleanup.policy", "delete"},
                            {"retention.ms", "-1"},
                            {"retention.bytes", "-1"},
                            {"unclean.leader.election.enable", "false"}};
  const TopicConfig compacted = {{"cleanup.policy", "compact"},
                                 {"unclean.leader.election.enable", "false"}};
  const TopicConfig small_segments = {{"segment.bytes", fmt::to_string(64 << 20)}};
  return {{names.events, kafka.shards, kept, small_segments},
          {names.rows, kafka.shards, kept},
          {names.state, kafka.shards, compacted, small_segments},
          {names.control, 1, kept}};
}

absl::Status Create(Client& client, const TopicPlan& plan) {
  ASSIGN_OR_RETURN(const Metadata metadata, client.FetchMetadata());
  const int replicas = std::min(metadata->broker_cnt, kMostReplicas);
  TopicConfig config = {{"max.message.bytes", fmt::to_string(kLargestLogRecord)},
                        {"min.insync.replicas", replicas == kMostReplicas ? "2" : "1"}};
  config.insert(plan.required.begin(), plan.required.end());
  config.insert(plan.advised.begin(), plan.advised.end());
  spdlog::info("creating the topic '{}': {} partitions, {} replicas", plan.name, plan.partitions,
               replicas);
  return CreateTopic(client, plan.name, static_cast<int>(plan.partitions), replicas, config);
}

absl::Status CheckPartitions(const TopicPlan& plan, size_t partitions) {
  if (partitions == plan.partitions) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "the topic '{}' has {} partitions, not {}: `kafka.shards` is fixed when a cluster is made",
      plan.name, partitions, plan.partitions));
}

absl::Status CheckTopic(Client& client, const TopicPlan& plan, size_t partitions) {
  RETURN_IF_ERROR(CheckPartitions(plan, partitions));
  ASSIGN_OR_RETURN(TopicConfig config, DescribeTopic(client, plan.name));
  for (const auto& [key, value] : plan.required) {
    if (!config.contains(key) || config[key] == value) continue;
    return absl::FailedPreconditionError(fmt::format(
        "the topic '{}' has {}={}, with which Kafka would drop or hoard the cluster's state: set "
        "it to {}",
        plan.name, key, config[key], value));
  }
  const auto largest = config.find("max.message.bytes");
  if (largest == config.end() || std::stoull(largest->second) >= kLargestLogRecord)
    return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "the topic '{}' has max.message.bytes={}, too little for a shard's largest records: "
      "set it to {}",
      plan.name, largest->second, kLargestLogRecord));
}

bool IsMissing(const ClusterView& view, const std::string& topic) {
  return view.unreadable.contains(topic) && absl::IsNotFound(view.unreadable.at(topic));
}

absl::StatusOr<ClusterView> LookAt(const KafkaSettings& kafka,
                                   const std::vector<TopicPlan>& plans) {
  std::set<std::string> names;
  for (const TopicPlan& plan : plans) names.insert(plan.name);
  ASSIGN_OR_RETURN(Inspector inspector, Inspector::Open(kafka, names));
  return inspector.Look();
}

// Brokers learn of a new topic some time after it is made.
absl::StatusOr<ClusterView> AwaitTopics(const KafkaSettings& kafka,
                                        const std::vector<TopicPlan>& plans) {
  for (int looks = 1;; ++looks) {
    absl::StatusOr<ClusterView> view = LookAt(kafka, plans);
    if (view.ok() && view->unreadable.empty()) return view;
    if (looks == kLooksAfterCreating)
      return view.ok() ? view->unreadable.begin()->second : view.status();
    std::this_thread::sleep_for(Duration(200));
  }
}

}  // namespace

absl::Status PrepareTopics(const KafkaSettings& kafka, bool may_create) {
  const std::vector<TopicPlan> plans = PlanTopics(kafka);
  ASSIGN_OR_RETURN(ClusterView view, LookAt(kafka, plans));
  ASSIGN_OR_RETURN(const auto client, Client::Open(kafka, {.type = RD_KAFKA_PRODUCER}));
  if (may_create && IsMissing(view, plans.back().name)) {
    for (const TopicPlan& plan : plans) {
      if (IsMissing(view, plan.name)) RETURN_IF_ERROR(Create(*client, plan));
    }
    ASSIGN_OR_RETURN(view, AwaitTopics(kafka, plans));
  }
  for (const TopicPlan& plan : plans) {
    if (IsMissing(view, plan.name)) {
      return absl::FailedPreconditionError(fmt::format(
          "the cluster's topic '{}' does not exist. Check kafka.brokers and kafka.group; to start "
          "afresh, delete the cluster's other topics and each instance's state_dir",
          plan.name));
    }
    if (view.unreadable.contains(plan.name)) return view.unreadable.at(plan.name);
    RETURN_IF_ERROR(CheckTopic(*client, plan, view.topics.at(plan.name).size()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<OffsetRange>> EventOffsets(const KafkaSettings& kafka) {
  const std::string topic = ClusterNames(kafka).events;
  ASSIGN_OR_RETURN(ClusterView view, LookAt(kafka, {{topic}}));
  if (view.unreadable.contains(topic)) return view.unreadable.at(topic);
  RETURN_IF_ERROR(CheckPartitions({topic, kafka.shards}, view.topics[topic].size()));
  return std::move(view.topics[topic]);
}

}  // namespace hindsight
