#include "daemon/serve/health.h"

#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "lib/report/health_families.h"

namespace hindsight {
namespace {

std::optional<double> ResidentBytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped >> resident)) return std::nullopt;
  return resident * sysconf(_SC_PAGESIZE);
}

void ExposeShard(const std::string& name, const ShardHealth& shard, Exposition& out) {
  out.Add(kShardUpFamily, {name}, shard.trouble.empty());
  if (shard.clock != kNever) out.Add(kShardLagFamily, {name}, ToSeconds(WallTime() - shard.clock));
  if (!shard.held) return;
  out.Add(kShardRebuiltFamily, {name}, shard.held->rebuilt);
  out.Add(kShardRestoredFamily, {name}, shard.held->restored_rows);
}

}  // namespace

int64_t Health::unread() const {
  int64_t total = 0;
  for (const auto& [name, topic] : progress.topics) total += topic.unread;
  return total;
}

std::string Health::WhyNotReady() const {
  std::string reasons;
  for (size_t shard = 0; shard < shards.size(); ++shard) {
    if (!shards[shard].trouble.empty())
      reasons += fmt::format("shard {} {}\n", shard, shards[shard].trouble);
  }
  if (!reasons.empty()) return reasons;
  if (!progress.reading) return "not reading yet: the log says why\n";
  return fmt::format("catching up: {} records to read\n", unread());
}

Exposition Health::Expose(bool ready) const {
  Exposition out;
  out.Add(kReadyFamily, {}, ready);
  out.Add(kKafkaUpFamily, {}, progress.reading);
  for (const auto& [name, topic] : progress.topics) {
    out.Add(kKafkaLagFamily, {name}, topic.unread);
    out.Add(kKafkaHeldFamily, {name}, topic.held);
  }
  if (clock != kNever) out.Add(kClockLagFamily, {}, ToSeconds(WallTime() - clock));
  if (progress.dead_letters) {
    out.Add(kDeadLettersFamily, {"written"}, progress.dead_letters->written);
    out.Add(kDeadLettersFamily, {"dropped"}, progress.dead_letters->dropped);
  }
  out.Add(kConfigCurrentFamily, {}, config_is_current);
  out.Add(kCpuFamily, {}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  out.Add(kMemoryFamily, {}, ResidentBytes());
  if (memory_budget > 0) {  // The state is open.
    out.Add(kMemoryBudgetFamily, {}, memory_budget);
    out.Add(kStateBytesFamily, {}, disk.bytes);
    out.Add(kStateFreeFamily, {}, disk.free_bytes);
    out.Add(kStateRowsFamily, {}, disk.rows);
    out.Add(kFilterBytesFamily, {}, disk.filter_bytes);
    out.Add(kFilterWantedFamily, {}, disk.filter_bytes_wanted);
    out.Add(kPageReadsFamily, {}, disk.page_reads);
    out.Add(kCheckpointsFamily, {}, disk.checkpoints);
  }
  for (size_t i = 0; i < shards.size(); ++i) ExposeShard(std::to_string(i), shards[i], out);
  out.Settle();
  return out;
}

}  // namespace hindsight
