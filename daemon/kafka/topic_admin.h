// Requests that make, describe and trim topics. Each waits for its answer.
#pragma once

#include <map>
#include <string>

#include "daemon/kafka/client.h"
#include "daemon/kafka/position.h"

namespace hindsight {

using TopicConfig = std::map<std::string, std::string>;

// Succeeds too where the topic exists.
absl::Status CreateTopic(Client& client, const std::string& name, int partitions, int replicas,
                         const TopicConfig& config);
absl::StatusOr<TopicConfig> DescribeTopic(Client& client, const std::string& name);
absl::Status DeleteRecordsBefore(Client& client, const Positions& positions);

}  // namespace hindsight
