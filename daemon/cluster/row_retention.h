#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/engine/engine.h"

namespace hindsight {

// The part of a shard's partition of the rows topic that has not expired, to within a day.
struct RowRetention {
  static constexpr std::string_view kName = "k/retention";

  int64_t needed_from = 0;
  int64_t written_to = 0;                      // At least.
  std::vector<std::pair<int64_t, Time>> ends;  // No row before that offset is stamped later.

  // `end` follows the rows written up to `wall`.
  void Advance(int64_t end, Time wall, Time expired_before) {
    written_to = end;
    // Twice, as another instance may have set the wall.
    const Time newest = wall + 2 * Admission::kMostAhead;
    if (ends.empty() || newest - ends.back().second >= kDay) ends.emplace_back(end, newest);
    for (; !ends.empty() && ends.front().second < expired_before; ends.erase(ends.begin()))
      needed_from = ends.front().first;
  }

  static void Members(auto& self, auto& archive) {
    archive(self.needed_from, self.written_to, self.ends);
  }
};

}  // namespace hindsight
