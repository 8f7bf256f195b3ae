// How `memory` divides among the parts of the process. docs/state.md has the formula.
#pragma once

#include <cstddef>

#include "lib/base/status.h"
#include "lib/base/time.h"
#include "lib/config/settings.h"

namespace hindsight {

inline constexpr size_t kEventsPerBatch = 1024;  // Their rows stay in cache from prefetch to use.

// Shares in bytes. What is left over is for the program itself, the index of panes and merges.
struct MemoryBudget {
  size_t kafka_buffers = 0;  // All that the Kafka client holds, its overhead per record included.
  size_t unsaved = 0;        // Rows and tallies changed since the last checkpoint.
  size_t filters = 0;        // They tell that a row is not on disk without reading it.
  size_t block_cache = 0;    // The disk's indexes, and tallies read lately.
  size_t reports = 0;        // Building them, and their rendered text.

  // Ask after each batch, with Engine::unsaved_bytes().
  bool Full(size_t unsaved_bytes) const { return unsaved_bytes >= unsaved; }

  // By the daemon, which bounds what a restart has to read again.
  static constexpr Duration kCheckpointEvery = 10 * kSecond;
};

enum class EventSource { kKafka, kFiles };

// InvalidArgument, with the figure it needs, when the monitors cannot fit.
absl::StatusOr<MemoryBudget> DivideMemory(const Settings& settings, EventSource source);

// The allocator otherwise keeps, for each thread, the room that its largest record took. Not for
// the daemon, whose every fetch from Kafka would fault its pages in anew.
void ReturnLargeBlocksWhenFreed();

}  // namespace hindsight
