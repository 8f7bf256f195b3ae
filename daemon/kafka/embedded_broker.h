// librdkafka's in-memory broker, on a free loopback port.
#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <memory>
#include <string>

#include "daemon/kafka/client.h"

namespace hindsight {

class EmbeddedBroker {
 public:
  // Past this, a partition silently drops its oldest records.
  static constexpr size_t kPartitionBytes = 5 << 20;

  static absl::StatusOr<EmbeddedBroker> Start();

  std::string address() const { return rd_kafka_mock_cluster_bootstraps(cluster_.get()); }
  absl::Status CreateTopic(const std::string& name, int partitions);

 private:
  std::unique_ptr<Client> host_;
  Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> cluster_;
};

}  // namespace hindsight
