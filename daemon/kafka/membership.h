// A place in a consumer group, held only to learn which partitions of one topic are this member's.
// It fetches no record and commits no offset. Not thread-safe.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "daemon/kafka/client.h"

namespace hindsight {

class Membership {
 public:
  // One that comes back under the same `instance` within the session timeout gets its partitions
  // again, and the others notice nothing.
  static absl::StatusOr<std::unique_ptr<Membership>> Join(const KafkaSettings& settings,
                                                          const std::string& group,
                                                          const std::string& topic,
                                                          const std::string& instance);
  ~Membership();

  // Call it at least every few minutes. Trouble may pass, unless the membership has ended.
  absl::Status Poll();
  // Another has joined under this name, or a restarted coordinator believes so. Join again.
  bool ended() const { return ended_; }
  // They stay through a rebalance, until its outcome is known.
  const std::set<int32_t>& partitions() const { return partitions_; }
  Duration session_timeout() const;

 private:
  void Rebalance(rd_kafka_event_t* event);

  std::string group_;
  std::unique_ptr<Client> client_;
  QueueHandle events_;
  std::set<int32_t> partitions_;
  bool ended_ = false;
};

}  // namespace hindsight
