// Where a source reader sends what it finds. `monitor` is a place in the config.
#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/engine/ledger.h"
#include "lib/event/event.h"

namespace hindsight {

// A topic that had already dropped records when it was first read.
struct Trimmed {
  EventKind kind = EventKind::kPrediction;
  std::string topic;
  Time whole_from;  // Partitions are trimmed apart; none has lost an event since this time.
  // The latest event of the topic that other shards had counted before it was first read.
  Time counted_elsewhere = kNever;

  static void Members(auto& self, auto& archive) {
    archive(self.kind, self.topic, self.whole_from);
  }
};

// After a failure the bookmarks are ahead of the sink, and must not be saved.
class EventSink {
 public:
  virtual ~EventSink() = default;

  virtual absl::Status Apply(size_t monitor, const EventBatch& batch) = 0;
  // The events of the last batch that were too many for their id, where the sink can tell.
  virtual std::span<const Reject> excess() const { return {}; }
  // One poll can bring far more than a sink has room for. It is then told to save, at a point where
  // it agrees with the bookmarks.
  virtual bool full() const { return false; }
  virtual absl::Status SaveForRoom() { return absl::OkStatus(); }
  // These two come before the events that follow the gap. `loss.from` is kNever when no event of
  // the stream was ever read.
  virtual absl::Status NoteLoss(size_t monitor, Loss loss) = 0;
  virtual absl::Status NoteTrimmed(size_t monitor, const Trimmed& trimmed) = 0;
};

}  // namespace hindsight
