#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "lib/base/time.h"

namespace hindsight {

enum class EventKind : uint8_t { kPrediction, kLabel };

constexpr std::string_view StreamName(EventKind kind) {
  return kind == EventKind::kLabel ? "labels" : "predictions";
}

// Stored by number: add new reasons at the end.
enum class RejectReason : uint8_t {
  kMalformed,
  kTooLarge,
  kMissingId,
  kMissingTime,
  kBadTime,
  kFutureTime,
  kMissingScore,
  kBadScore,
  kScoreOutOfRange,
  kUnknownLabel,
  kBadField,
  kTooManyForId,
  kUnknownSchema,
};

inline constexpr auto kRejectReasonNames = std::to_array<std::string_view>(
    {"malformed", "too_large", "missing_id", "missing_time", "bad_time", "future_time",
     "missing_score", "bad_score", "score_out_of_range", "unknown_label", "bad_field",
     "too_many_for_id", "unknown_schema"});

constexpr std::string_view Name(RejectReason reason) {
  return kRejectReasonNames[static_cast<size_t>(reason)];
}

// Where an event was read: a topic, partition and offset, or a file and line.
struct Origin {
  std::string_view name;   // Outlives the batch.
  int32_t partition = -1;  // -1 for a file.
  int64_t position = 0;
};

struct Reject {
  EventKind kind = EventKind::kPrediction;
  RejectReason reason = RejectReason::kMalformed;
  Time time = kNever;  // The event's own, where it could be read.
  Origin origin;
  std::string detail;  // The field at fault and the way out. Never the payload.
};

}  // namespace hindsight
