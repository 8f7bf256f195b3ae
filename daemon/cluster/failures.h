// Which failures end an instance, and which are worth another try.
#pragma once

#include <fmt/format.h>

#include <span>
#include <utility>
#include <vector>

#include "daemon/kafka/position.h"
#include "lib/engine/store.h"

namespace hindsight {

inline bool MayPass(const absl::Status& trouble) {
  return absl::IsUnavailable(trouble) || absl::IsAborted(trouble) || absl::IsNotFound(trouble) ||
         absl::IsPermissionDenied(trouble) || absl::IsOutOfRange(trouble);
}

// Going on would count a part as the whole.
inline absl::Status LostRecordsError(const TopicPartition& where) {
  return absl::DataLossError(fmt::format(
      "partition {} of the topic '{}' lacks records that the cluster wrote and still needs: it was "
      "re-created or trimmed, or Kafka has lost them. Restore the brokers' disks, or start afresh "
      "under another kafka.group, with each state_dir empty",
      where.partition, where.topic));
}

// A failure of the disk is final, unlike one of Kafka.
inline absl::Status CommitLocally(Store& local, std::vector<Change> changes,
                                  std::span<const Expiry> expiries = {}) {
  const absl::Status status = local.Commit(std::move(changes), expiries);
  return status.ok() ? status : absl::InternalError(status.message());
}

}  // namespace hindsight
