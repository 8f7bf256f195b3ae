// Follows the control topic on a thread of its own, and adds to it. Thread-safe.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "daemon/cluster/charter.h"
#include "daemon/kafka/log_writer.h"

namespace hindsight {

class ControlLog {
 public:
  using View = std::shared_ptr<const Charter>;

  explicit ControlLog(const KafkaSettings& kafka);

  View charter() const;
  // Waits some seconds for the records before that offset.
  absl::StatusOr<View> Await(int64_t next_offset) const;

  // Gives the charter once it shows the outcome. With no proposal, a charter that is up to date.
  absl::StatusOr<View> Propose(const Proposal& proposal = {});
  // Proposes what `wanted` gives until it gives nothing. One thread at a time does so, so that
  // shards which want the same thing ask once.
  absl::StatusOr<View> Pursue(const std::function<std::optional<Proposal>(const Charter&)>& wanted);
  // Aborted if other terms came first.
  absl::Status Enact(const Terms& terms);

 private:
  void Follow(const std::stop_token& stop);

  const KafkaSettings kafka_;
  const TopicPartition where_;

  std::recursive_mutex writing_;  // Guards the next two.
  int64_t written_ = 0;
  std::optional<LogWriter> writer_;

  mutable std::mutex mutex_;  // Guards the next two.
  View charter_ = std::make_shared<Charter>();
  absl::Status trouble_;
  mutable std::condition_variable changed_;
  std::jthread thread_;
};

}  // namespace hindsight
