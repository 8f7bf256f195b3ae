#pragma once

#include <string_view>

#include "daemon/serve/source_reader.h"

namespace hindsight {

// What a shard tells every instance, with each commit.
struct ShardStatus {
  static constexpr std::string_view kName = "k/status";

  uint64_t digest = 0;  // Of its config.
  Time written = kNever;
  Time clock = kNever;     // Its saved tallies have all that the sources held then.
  int64_t counted_to = 0;  // They have its partition of the events topic up to here.
  uint64_t drained = 0;    // The serial of the terms under which it has counted every event sent.
  int64_t charter_offset = 0;  // Its places come from the charter up to here.
  ReadingProgress sources;

  static void Members(auto& self, auto& archive) {
    archive(Verbatim{self.digest}, self.written, self.clock, self.counted_to, self.drained,
            self.charter_offset, self.sources);
  }
};

}  // namespace hindsight
