// What a monitor knows apart from its rows and tallies.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lib/base/text.h"
#include "lib/base/time.h"
#include "lib/event/reject.h"

namespace hindsight {

struct RejectExample {
  RejectReason reason = RejectReason::kMalformed;
  std::string origin;  // A topic or a file. Empty where the engine refused a decoded event.
  int32_t partition = -1;
  int64_t position = 0;
  std::string detail;

  static void Members(auto& self, auto& archive) {
    archive(self.reason, self.origin, self.partition, self.position, self.detail);
  }
};

struct StreamCounts {
  int64_t read = 0;
  int64_t duplicate = 0;
  int64_t expired = 0;
  int64_t ignored = 0;    // Labels only, as are the next two.
  int64_t late = 0;       // Distinct labels; can fall.
  int64_t unmatched = 0;  // Distinct labels; can fall.
  std::map<RejectReason, int64_t> rejected;
  std::vector<RejectExample> examples;  // Of each reason, the first and the latest few, as read.
  Time earliest = kForever;
  Time latest = kNever;

  int64_t rejected_total() const {
    int64_t total = 0;
    for (const auto& [reason, count] : rejected) total += count;
    return total;
  }
  static void Members(auto& self, auto& archive) {
    archive(self.read, self.duplicate, self.expired, self.ignored, self.late, self.unmatched,
            self.rejected, self.examples, self.earliest, self.latest);
  }
};

struct SourceLedger {
  std::string name;
  Time latest = kNever;  // Of any label from it, matched or not.

  static void Members(auto& self, auto& archive) { archive(self.name, self.latest); }
};

// Events that Kafka dropped before they were read, timed within [from, to].
struct Loss {
  EventKind kind = EventKind::kPrediction;
  std::string topic;   // Empty for labels that were still unread when rows up to `to` expired.
  int64_t events = 0;  // At most; 0 when there is no telling.
  Time from;
  Time to;

  // Whether the predictions of this span may be among those lost, or have lost their labels.
  bool Touches(Time rows_from, Time rows_to, Duration horizon) const {
    return rows_from <= to && rows_to > (kind == EventKind::kLabel ? from - horizon : from);
  }

  static void Members(auto& self, auto& archive) {
    archive(self.kind, self.topic, self.events, self.from, self.to);
  }
};

// A part of the config that took effect after counting had begun.
struct ConfigChange {
  std::string key;     // Such as `threshold`, `labels.horizon`, `slices.country` or `windows.1h`.
  std::string was;     // Empty for a new part.
  Time complete_from;  // It holds for predictions from this time on.

  static void Members(auto& self, auto& archive) {
    archive(self.key, self.was, self.complete_from);
  }
};

struct Ledger {
  StreamCounts predictions;
  StreamCounts labels;
  std::vector<std::string> sides = {std::string(kUnflaggedName)};  // By Stratum::side.
  std::vector<SourceLedger> sources;                               // By DelayKey::source.
  std::map<std::string, std::map<std::string, int64_t>> predictions_by_action;  // By model first.
  std::vector<Loss> losses;
  std::vector<ConfigChange> changes;
  Time labels_trimmed_to = kNever;  // The default of `complete_from`.
  Time expired_before = kNever;     // Rows older than this are gone.

  static void Members(auto& self, auto& archive) {
    archive(self.predictions, self.labels, self.sides, self.sources, self.predictions_by_action,
            self.losses, self.changes, self.labels_trimmed_to, self.expired_before);
  }
};

}  // namespace hindsight
