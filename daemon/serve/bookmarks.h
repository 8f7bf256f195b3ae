// How far each stream has read.
//
// Invariant: bookmarks are saved in the same atomic write as the state they produced, so reading
// on from them after a crash counts each record exactly once.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lib/base/bytes.h"
#include "lib/base/text.h"
#include "lib/decode/decoder.h"

namespace hindsight {

// Tells a record from another that came to have its offset, as when a topic is made anew.
inline uint64_t Fingerprint(const Message& record) {
  return StableHash(record.value) ^ static_cast<uint64_t>(ToMillis(record.timestamp));
}

struct Bookmark {
  int64_t next = 0;  // The offset to read next.
  int64_t last_record = -1;
  uint64_t last_fingerprint = 0;
  Time last_event = kNever;

  static void Members(auto& self, auto& archive) {
    archive(self.next, self.last_record, Verbatim{self.last_fingerprint}, self.last_event);
  }
};

// Streams that share a topic each have their own bookmarks, so that one added later starts from the
// beginning while the others count nothing twice.
struct StreamKey {
  std::string monitor;
  EventKind kind = EventKind::kPrediction;
  std::string source;
  std::string topic;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 of the generated comparison.
  friend auto operator<=>(const StreamKey&, const StreamKey&) = default;
  static void Members(auto& self, auto& archive) {
    archive(self.monitor, self.kind, self.source, self.topic);
  }
};

struct Bookmarks {
  static constexpr std::string_view kName = "k/bookmarks";

  std::string cluster_id;
  // By partition; empty until the topic is first seen. Streams that left the config stay here.
  std::map<StreamKey, std::vector<Bookmark>> streams;
  bool may_move = false;  // Not saved: the next cluster seen may be another, read from its start.

  static void Members(auto& self, auto& archive) { archive(self.cluster_id, self.streams); }
};

}  // namespace hindsight
