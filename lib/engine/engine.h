// Joins events and counts them into panes.
//
// Invariant: the state is a function of the set of events, not of their order or batching. The
// exceptions are all decided on admission: repeats that disagree, places under a cap, expiry,
// events from the future, and the config in force. Not thread-safe: one thread drives it, and
// others read snapshots. After a call fails in the store, drop the engine and open it again from
// the last checkpoint.
#pragma once

#include <memory>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/engine/snapshot.h"
#include "lib/engine/store.h"
#include "lib/event/event.h"

namespace hindsight {

// Of each reason for a reject, the ledger keeps the first example and the latest few.
inline constexpr ptrdiff_t kExamplesPerReason = 4;

inline constexpr std::string_view kDefaultModel = "default";  // Of a prediction that names none.

class Places;

struct Admission {
  static constexpr Duration kMostAhead = kHour;

  Time wall;                // Events over kMostAhead past it are rejected.
  Time before = kForever;   // Events from this time on do not exist (`replay --as-of`).
  bool accept_old = false;  // Nothing counts as expired (`import`).
  std::vector<Reject>* excess =
      nullptr;  // If given, is told of events that are too many for an id.
  // Where shards must agree on places under the caps: those of the models, then of each slice.
  std::span<const Places* const> granted;
};

class MonitorState;

class Engine {
 public:
  // Resumes from what `store`, which outlives the engine, has saved. Writes nothing.
  static absl::StatusOr<std::unique_ptr<Engine>> Open(std::vector<MonitorSettings> monitors,
                                                      Store& store);
  ~Engine();

  // Keeps all state; a removed monitor's rows go once the newest is past its horizon. A change
  // that cannot be honoured is an InvalidArgument that names the key, and changes nothing.
  absl::Status Reconfigure(std::vector<MonitorSettings> monitors);

  // `monitor` is a place in the list of settings.
  absl::Status Apply(size_t monitor, const EventBatch& batch, const Admission& admission);

  // Promises that no snapshot will be taken at an earlier time, so panes may merge. Nothing
  // expires. Call it as early as the time is known: rows then go straight to their last pane.
  void Foresee(Time at_least);
  // Sets the clock, which never goes back, and lets rows past the horizon and grace expire.
  void Advance(Time as_of);
  // The same for one monitor, so that one whose events cannot be read holds no other back.
  void AdvanceMonitor(size_t monitor, Time as_of);
  Time as_of() const { return register_.as_of; }  // kNever until the first Advance.
  Time latest_event() const;

  void RecordLoss(size_t monitor, Loss loss);
  // The time of the oldest label left on a trimmed topic. Call it before applying events.
  void RecordTrimmedLabels(size_t monitor, Time oldest);
  // Files have given every label of this span. That mends the gaps which it covers.
  void RecordImportedLabels(size_t monitor, Span span);

  // Of every monitor that was ever configured, in order of Stamp::monitor.
  std::vector<std::pair<std::string, Ledger>> ledgers() const;
  std::vector<Expiry> expiries() const;

  // The state at the latest time given to Foresee or Advance. It copies no tally.
  Snapshot TakeSnapshot();

  // Saves the state and the caller's `also` (offsets, say) in one commit, and frees the memory of
  // both rows and tallies. The engine's own names start with "e/".
  absl::Status Checkpoint(std::vector<Change> also = {});
  // What a checkpoint would free, the store's share included.
  size_t unsaved_bytes() const;

 private:
  explicit Engine(Store& store);

  void MoveClock(Time as_of);

  struct Register {
    std::vector<std::string> names;  // Of every monitor that was ever configured, by id.
    Time as_of = kNever;
    Time foreseen = kNever;

    static void Members(auto& self, auto& archive) {
      archive(self.names, self.as_of, self.foreseen);
    }
  };

  Store& store_;
  Register register_;
  std::vector<std::unique_ptr<MonitorState>> known_;  // By id.
  std::vector<MonitorState*> configured_;
};

}  // namespace hindsight
