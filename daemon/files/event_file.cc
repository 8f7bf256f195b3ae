#include "daemon/files/event_file.h"

#include <fmt/format.h>

#include "lib/decode/record_limits.h"

namespace hindsight {

Time StandInTime(const MonitorSettings& monitor, StreamChoice stream) {
  return !stream.label_source && monitor.predictions.time.empty() ? kTimeOfUntimedRows : kNever;
}

void RejectLongRecord(StreamChoice stream, const Origin& origin, EventBatch& batch) {
  batch.rejects.push_back(
      {.kind = stream.label_source ? EventKind::kLabel : EventKind::kPrediction,
       .reason = RejectReason::kTooLarge,
       .origin = origin,
       .detail = fmt::format("the record is longer than {} MiB", kLargestRecord >> 20)});
}

void RejectFutureEvents(Time last, const Origin& origin, EventBatch& batch) {
  const auto reject = [&](auto& events, EventKind kind) {
    for (; !events.empty() && events.back().time > last; events.pop_back()) {
      const Time time = events.back().time;
      batch.rejects.push_back(
          {kind, RejectReason::kFutureTime, time, origin,
           fmt::format("its time, {}, is in the future; check its zone and `time_unit`",
                       FormatTime(time))});
    }
  };
  reject(batch.predictions, EventKind::kPrediction);
  reject(batch.labels, EventKind::kLabel);
}

}  // namespace hindsight
