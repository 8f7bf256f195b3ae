// A generation is an immutable set of rows on disk: those of one checkpoint, or a merge of several.
//
// Rows lie in pages by the leading bits of their key. Keys are hashes, so pages fill evenly and
// need no index of rows, and RocksDB's cost per entry is paid once a page.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/store/database.h"
#include "lib/base/bytes.h"
#include "lib/engine/row_table.h"
#include "lib/engine/store.h"
#include "lib/event/row_key.h"

namespace hindsight {

inline constexpr uint64_t kRowsInPage = 64;  // On average.

// Which of `parts` equal ranges of keys holds this one.
inline uint64_t PartOf(const RowKey& key, uint64_t parts) {
  return static_cast<uint64_t>(Uint128{key.high} * parts >> 64);
}

bool IsExpired(uint32_t monitor, Time stamp, std::span<const Expiry> expiries);

// The rows of one monitor that are stamped with one day.
struct RowCohort {
  uint32_t monitor = 0;
  Time newest = kNever;
  uint64_t rows = 0;

  static void Members(auto& self, auto& archive) { archive(self.monitor, self.newest, self.rows); }
};

struct Generation {
  uint64_t id = 0;
  uint64_t pages = 0;
  uint64_t bytes = 0;
  std::vector<RowCohort> cohorts;

  // Those that have not expired, rounded up to whole cohorts.
  uint64_t Rows(std::span<const Expiry> expiries = {}) const;
  static void Members(auto& self, auto& archive) {
    archive(self.id, self.pages, self.bytes, self.cohorts);
  }
};

// The generations of a shard, saved with each commit. A row's newest copy is the true one.
struct Catalog {
  uint64_t next_id = 0;
  std::vector<Generation> generations;  // Oldest first.

  static void Members(auto& self, auto& archive) { archive(self.next_id, self.generations); }
};

absl::StatusOr<Catalog> ReadCatalog(const Database& database, uint16_t shard);
absl::StatusOr<std::vector<uint16_t>> ListShards(const Database& database);

struct WrittenGeneration {
  Generation generation;
  std::unique_ptr<TableWriter> tables;  // Still to be committed.
};

class GenerationWriter {
 public:
  GenerationWriter(Database& database, uint16_t shard, uint64_t id, uint64_t rows_at_most);

  // In order of key. Finish reports a failure.
  void Add(const RowKey& key, std::string_view record);
  bool ok() const { return status_.ok(); }
  absl::StatusOr<WrittenGeneration> Finish();

 private:
  void EndPage();

  WrittenGeneration written_;
  std::string prefix_;
  uint64_t page_number_ = 0;
  ByteWriter page_;
  std::vector<uint64_t> filter_;  // Of the segment.
  absl::flat_hash_map<std::pair<uint32_t, int64_t>, RowCohort> cohorts_;
  absl::Status status_;
};

// Reads a generation's rows in order of key. It starts before the first.
class GenerationReader {
 public:
  GenerationReader(const Database& database, uint16_t shard, const Generation& generation);

  // False past the last row, and after a failure.
  bool Next() {
    while (page_.done()) {
      if (!NextPage()) return false;
    }
    page_(key_, record_);
    return true;
  }
  const RowKey& key() const { return key_; }
  std::string_view record() const { return record_; }
  const absl::Status& status() const { return status_; }

 private:
  bool NextPage();

  const Database& database_;
  std::string prefix_;
  std::unique_ptr<Cursor> cursor_;
  uint64_t pages_;
  uint64_t pages_read_ = 0;
  ByteReader page_{""};
  RowKey key_;
  std::string_view record_;
  absl::Status status_;
};

// Puts into `found` those of these rows that the generation has. Sorts `keys`.
absl::Status FindRows(Database& database, uint16_t shard, const Generation& generation,
                      std::span<RowKey> keys, RowTable& found);

}  // namespace hindsight
