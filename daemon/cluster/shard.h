// One shard at work: it sends the events of its share of the source partitions to their shards, and
// counts those sent to it.
//
// Invariant: one transaction holds what was read with what came of it: the bookmarks with the
// packets sent, and the inbox's offset with the rows and tallies. After any failure, open it anew.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "daemon/cluster/inbox.h"
#include "daemon/cluster/logged_store.h"
#include "daemon/cluster/outbox.h"
#include "daemon/cluster/restore.h"
#include "daemon/cluster/row_retention.h"
#include "daemon/cluster/shard_status.h"
#include "daemon/kafka/log_reader.h"
#include "daemon/store/state_folder.h"

namespace hindsight {

// What an instance provides to its shards, and outlives them.
struct ShardHost {
  ShardHost(std::shared_ptr<const Settings> in_force, const StateFolder& state, ControlLog& log)
      : settings(std::move(in_force)), folder(state), control(log) {}

  std::shared_ptr<const Settings> settings;
  const StateFolder& folder;
  ControlLog& control;
  // The least clock that the shards have published. None moves its panes past it, so that all can
  // be read as of one time.
  std::atomic<Time> agreed_clock = kNever;
};

class Shard {
 public:
  // `budget` is this shard's part.
  Shard(ShardHost& host, size_t index, const MemoryBudget& budget);

  // Takes the shard over from whoever had it.
  absl::Status Open(RestoreProgress& progress, const std::stop_token& stop);
  // Waits a moment if there is nothing to do.
  absl::Status Step();
  absl::Status Close();

  const ShardStatus& status() const { return status_; }

 private:
  absl::Status Load(std::unique_ptr<Store> local);
  absl::Status CheckEventsAreKept();
  absl::Status ReadEvents(Duration wait);
  bool CheckpointDue() const;
  absl::Status Commit(bool checkpoint);
  absl::Status SendMark();
  absl::Status Checkpoint(std::vector<Change> notes);
  void Trim();

  ShardHost& host_;
  const Settings& settings_;
  const size_t index_;
  const MemoryBudget budget_;
  const TopicPartition events_partition_;
  const Duration commit_every_;

  std::unique_ptr<ShardLog> log_;
  std::optional<LoggedStore> store_;
  std::unique_ptr<Keeper> keeper_;
  std::optional<Inbox> inbox_;
  std::optional<Outbox> outbox_;
  std::optional<LogReader> events_;
  std::unique_ptr<SourceReader> sources_;

  ControlLog::View charter_;  // As of this step.
  ShardStatus status_;
  RowRetention retention_;
  ClockMark sent_mark_;
  bool unsaved_ = false;  // The engine has changed since the last checkpoint.
  Tick took_events_at_;
  Tick committed_at_;
  Tick checkpointed_at_ = TickNow();
  Duration checkpoint_took_{};
  std::optional<Tick> trimmed_at_;
  TroubleLog trimming_{"deleting what the shards are done with: ", "it works again"};
};

}  // namespace hindsight
