// How `memory` divides among the parts of the process. docs/state.md has the formula.
#pragma once

#include <cstddef>

#include "lib/base/status.h"
#include "lib/base/time.h"
#include "lib/config/settings.h"

namespace hindsight {

// Shares in bytes. What is left over is for the program itself, its batches and the disk's merges.
struct MemoryBudget {
  size_t kafka_buffers = 0;  // All that the Kafka client holds, its overhead per record included.
  size_t unsaved = 0;        // Rows and tallies changed since the last checkpoint.
  size_t filters = 0;        // They tell that a row is not on disk without reading it.
  size_t block_cache = 0;    // The disk's indexes, and tallies read lately.
  size_t reports = 0;        // Building them, and their rendered text.

  // Ask after each batch, with Engine::unsaved_bytes().
  bool Full(size_t unsaved_bytes) const { return unsaved_bytes >= unsaved; }
  // The daemon's rule, which also bounds what a restart has to read again.
  bool CheckpointDue(size_t unsaved_bytes, Duration since_last) const {
    return Full(unsaved_bytes) || since_last >= kCheckpointEvery;
  }

  static constexpr Duration kCheckpointEvery = 10 * kSecond;
};

enum class EventSource { kKafka, kFiles };

// InvalidArgument, with the figure it needs, when one model's newest panes and report cannot fit.
absl::StatusOr<MemoryBudget> DivideMemory(const Settings& settings, EventSource source);

}  // namespace hindsight
