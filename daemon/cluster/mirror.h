// A copy of what every shard has published to the state topic, kept on disk. Not thread-safe.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "daemon/cluster/shard_status.h"
#include "daemon/cluster/value_buffer.h"
#include "daemon/kafka/log_reader.h"
#include "daemon/store/read_only_store.h"
#include "daemon/store/state_folder.h"
#include "lib/engine/engine.h"

namespace hindsight {

class Mirror {
 public:
  // It starts empty each time, as compaction may have taken deletions that an old copy missed.
  static absl::StatusOr<std::unique_ptr<Mirror>> Open(std::shared_ptr<const Settings> settings,
                                                      const StateFolder& folder,
                                                      size_t buffer_bytes);

  // Waits up to `wait` if nothing has come. It goes on after a failure that MayPass.
  absl::Status Read(Duration wait);
  // Reads until it has been to the end of every partition.
  absl::Status ReadThrough();

  // These two show a shard as one of its commits left it. No status: it has made none.
  const std::optional<ShardStatus>& status(size_t shard) const { return copies_[shard].status; }
  // Its clock is `as_of`, unless the shard has moved its panes past that.
  absl::StatusOr<Snapshot> SnapshotOf(size_t shard, Time as_of);

 private:
  struct Copy {
    // Records since the partition's end was last seen. Only there is it sure to be between two
    // commits, since compaction leaves parts of those before.
    ValueBuffer arriving;
    std::optional<ShardStatus> arriving_status;
    bool changed = false;  // Since the engine was opened.
    bool torn = true;      // The disk holds a part of a commit, or nothing yet.

    std::optional<ShardStatus> whole_status;  // Goes with the values that wait for the disk.
    std::optional<ShardStatus> status;
    ReadOnlyStore values;
    std::unique_ptr<Engine> engine;  // Opened when needed.
  };

  absl::Status Take(const Message& record);
  void ReachEnd(Copy& copy);
  absl::Status Show();
  absl::Status Spill();

  std::shared_ptr<const Settings> settings_;
  size_t buffer_bytes_ = 0;
  std::unique_ptr<Store> store_;
  std::optional<LogReader> reader_;
  std::deque<Copy> copies_;  // By shard.
  ValueBuffer waiting_;
};

}  // namespace hindsight
