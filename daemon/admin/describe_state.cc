#include "daemon/admin/describe_state.h"

#include <fmt/format.h>

#include <map>

#include "daemon/store/disk_store.h"
#include "daemon/store/generation.h"
#include "daemon/store/parted_values.h"
#include "daemon/store/read_only_store.h"
#include "daemon/store/store_numbers.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

std::string TimeOrNull(Time time) {
  return time == kNever || time == kForever ? "null" : FormatTime(time);
}

std::string DescribeStream(const StreamCounts& counts) {
  return fmt::format("{{read: {}, duplicate: {}, rejected: {}, expired: {}, from: {}, to: {}}}",
                     counts.read, counts.duplicate, counts.rejected_total(), counts.expired,
                     TimeOrNull(counts.earliest), TimeOrNull(counts.latest));
}

absl::StatusOr<std::string> DescribeShard(const std::shared_ptr<Database>& database,
                                          uint16_t shard) {
  ASSIGN_OR_RETURN(const Catalog catalog, ReadCatalog(*database, shard));
  ASSIGN_OR_RETURN(const auto store, OpenDiskStore(database, shard));
  ReadOnlyStore values(JoinParts(store->saved()));
  ASSIGN_OR_RETURN(const auto engine, Engine::Open({}, values));
  std::map<uint32_t, uint64_t> rows;
  for (const Generation& generation : catalog.generations) {
    for (const RowCohort& cohort : generation.cohorts) rows[cohort.monitor] += cohort.rows;
  }
  std::string text;
  for (uint32_t id = 0; const auto& [name, ledger] : engine->ledgers()) {
    text += fmt::format(
        "  - name: {:?}\n    shard: {}\n    as_of: {}\n    rows_on_disk: {}\n"
        "    expired_before: {}\n    predictions: {}\n    labels: {}\n",
        name, shard % kFirstShardStore, TimeOrNull(engine->as_of()), rows[id++],
        TimeOrNull(ledger.expired_before), DescribeStream(ledger.predictions),
        DescribeStream(ledger.labels));
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> DescribeState(const std::filesystem::path& folder, bool verify) {
  ASSIGN_OR_RETURN(const auto database, Database::OpenToRead(folder));
  if (verify) RETURN_IF_ERROR(database->VerifyChecksums());
  ASSIGN_OR_RETURN(const std::vector<uint16_t> shards, ListShards(*database));
  std::string monitors;
  for (const uint16_t shard : shards) {
    ASSIGN_OR_RETURN(const std::string part, DescribeShard(database, shard));
    monitors += part;
  }
  return fmt::format(
      "folder: {:?}\nformat: {}\nbytes: {}\nfree_bytes: {}\nverified: {}\nmonitors:{}\n{}",
      folder.string(), kStateFormat, database->bytes(), database->layout().free_bytes(), verify,
      monitors.empty() ? " []" : "", monitors);
}

}  // namespace hindsight
