// A record of the events topic.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "daemon/serve/bookmarks.h"
#include "daemon/serve/event_sink.h"

namespace hindsight {

// A shard's word that all it has to send, up to some point, lies before this in the topic.
struct ClockMark {
  Time read_to = kNever;  // The clock of its source partitions.
  uint64_t drain = 0;     // The serial of the terms under which it has stopped reading them.

  friend bool operator==(const ClockMark&, const ClockMark&) = default;
  static void Members(auto& self, auto& archive) { archive(self.read_to, self.drain); }
};

// The latest event of each monitor, kind and topic. The key's source is empty.
using LatestByTopic = std::map<StreamKey, Time>;

struct ImportEnd {
  std::map<size_t, std::pair<Time, Time>> labelled;  // By monitor: see RecordImportedLabels.
  LatestByTopic latest;

  static void Members(auto& self, auto& archive) { archive(self.labelled, self.latest); }
};

// It has one of the parts from `events` on.
struct Packet {
  uint64_t digest = 0;  // Of the config that it was made under.
  Time wall;
  std::optional<size_t> sender;  // A shard; none for an import.
  size_t monitor = 0;

  std::string_view events;  // An EventPack.
  std::optional<Loss> loss;
  std::optional<Trimmed> trimmed;
  std::optional<ClockMark> mark;
  std::optional<uint64_t> import_begins;  // A random number for it.
  std::optional<ImportEnd> import_ends;

  static void Members(auto& self, auto& archive) {
    archive(Verbatim{self.digest}, self.wall, self.sender, self.monitor, self.events, self.loss,
            self.trimmed, self.mark, self.import_begins, self.import_ends);
  }
};

}  // namespace hindsight
