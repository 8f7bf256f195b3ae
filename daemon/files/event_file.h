// A file of events, and the rules that hold for it whatever its format.
#pragma once

#include <string>
#include <vector>

#include "daemon/store/memory_budget.h"
#include "lib/decode/decoder.h"

namespace hindsight {

// A file is read once, however many of a monitor's streams it holds.
struct EventFile {
  std::string path;
  std::vector<StreamChoice> streams;
};

inline constexpr size_t kBytesPerBatch = 256 << 10;

// The time of every prediction, where the config says that they carry none.
inline constexpr Time kTimeOfUntimedRows = FromMillis(0);

// For an event of this stream that has no time: that, or kNever.
Time StandInTime(const MonitorSettings& monitor, StreamChoice stream);

void RejectLongRecord(StreamChoice stream, const Origin& origin, EventBatch& batch);
// Of the events that the record at `origin` has just added, those after `last`.
void RejectFutureEvents(Time last, const Origin& origin, EventBatch& batch);

}  // namespace hindsight
