// Asks a cluster what it holds. It needs only Describe on the topics.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "daemon/kafka/client.h"

namespace hindsight {

struct OffsetRange {
  int64_t begin = 0;
  int64_t end = 0;  // Past the last record written, those of open transactions included.
};

struct ClusterView {
  std::string cluster_id;
  std::map<std::string, std::vector<OffsetRange>> topics;  // By partition.
  std::map<std::string, absl::Status> unreadable;          // The other topics, and why.
};

class Inspector {
 public:
  static absl::StatusOr<Inspector> Open(const KafkaSettings& settings,
                                        const std::set<std::string>& topics);

  // Three requests, however many topics there are. Fails when the cluster does not answer.
  absl::StatusOr<ClusterView> Look();

 private:
  absl::Status OpenClient();
  absl::Status FillOffsets(int64_t which, int64_t OffsetRange::*field, ClusterView& view);

  KafkaSettings settings_;
  std::set<std::string> names_;
  // A client of librdkafka 2.8 may never find the leaders of a re-created topic; a new one does.
  bool leaders_in_doubt_ = false;
  std::unique_ptr<Client> client_;
  std::vector<TopicHandle> topics_;
};

}  // namespace hindsight
