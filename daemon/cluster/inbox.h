// Takes a shard's packets into its engine, and keeps its clock.
#pragma once

#include <optional>
#include <vector>

#include "daemon/cluster/control_log.h"
#include "daemon/cluster/importing_store.h"
#include "daemon/cluster/packet.h"
#include "daemon/serve/keeper.h"

namespace hindsight {

// Saved with the tallies that the packets so far produced.
struct InboxState {
  static constexpr std::string_view kName = "k/inbox";

  int64_t next_offset = 0;
  uint64_t digest = 0;           // Of the config that the marks came under.
  std::vector<ClockMark> marks;  // The latest of each shard.
  LatestByTopic imported;        // For Trimmed::counted_elsewhere.
  std::optional<uint64_t> import_salt;

  static void Members(auto& self, auto& archive) {
    archive(self.next_offset, Verbatim{self.digest}, self.marks, self.imported, self.import_salt);
  }
};

class Inbox {
 public:
  // `store` is the keeper's. All outlive the inbox.
  Inbox(const Settings& settings, ControlLog& control, Keeper& keeper, ImportingStore& store,
        InboxState state);

  // Says whether the engine changed.
  absl::StatusOr<bool> Take(std::string_view record);

  // The latest time at which no source held an event for this shard that it has not taken. kNever
  // during an import.
  Time clock() const;
  // Every shard has stopped sending under these terms, and all they sent is taken.
  bool Drained(const Terms& terms) const;
  InboxState& state() { return state_; }

 private:
  absl::Status ExplainMisfit();
  absl::Status TakeEvents(const Packet& packet);
  absl::Status TakeTrimmed(size_t monitor, Trimmed trimmed);
  void EndImport(const ImportEnd& end);

  const Settings& settings_;
  ControlLog& control_;
  Keeper& keeper_;
  ImportingStore& store_;
  InboxState state_;
  EventBatch batch_;
};

}  // namespace hindsight
