// Sorted keys on disk, changed only by adding whole table files in one atomic, synced step and by
// deleting whole files. All that the store asks of RocksDB is here. See docs/state-format.md.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/store/folder_layout.h"
#include "lib/base/status.h"

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class Snapshot;
class SstFileWriter;
}  // namespace rocksdb

namespace hindsight {

enum class KeyFamily : uint8_t { kValues, kRows };

struct DatabaseOptions {
  size_t block_cache = 8 << 20;
  size_t filters = 0;           // For all its stores together.
  bool temporary = false;       // Changes the advice in errors.
  rocksdb::Env* env = nullptr;  // The real file system unless given.
};

// The open stores add their shares.
struct StoreGauges {
  std::atomic<int64_t> stores;
  std::atomic<int64_t> rows;
  std::atomic<int64_t> generations;
  std::atomic<int64_t> filter_bytes;
  std::atomic<int64_t> filter_bytes_wanted;
  std::atomic<int64_t> page_reads;
  std::atomic<int64_t> checkpoints;
};

// Entries in order of key. It starts before the first.
class Cursor {
 public:
  virtual ~Cursor() = default;
  virtual absl::StatusOr<bool> Next() = 0;  // False past the last.
  virtual std::string_view key() const = 0;
  virtual std::string_view value() const = 0;
};

class Database;

// Table files for a commit, from entries given in order of key. Uncommitted, they go when it does.
class TableWriter {
 public:
  TableWriter(Database& database, KeyFamily family);
  ~TableWriter();

  // No value deletes the key.
  absl::Status Put(std::string_view key, std::optional<std::string_view> value);
  // Syncs and closes the file. A later Put starts another.
  absl::Status EndFile();

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  Database& database_;
  KeyFamily family_;
  std::unique_ptr<rocksdb::SstFileWriter> file_;
  std::vector<std::string> paths_;
};

// Thread-safe.
class Database {
 public:
  // For the one process that may write. Makes an empty database where there is none.
  static absl::StatusOr<std::shared_ptr<Database>> Open(const std::filesystem::path& folder,
                                                        const DatabaseOptions& options);
  // As its latest commit left it, whatever another process goes on to write. Changes no file.
  static absl::StatusOr<std::shared_ptr<Database>> OpenToRead(const std::filesystem::path& folder);
  // Makes a database where there is none. It appears only once `fill` has succeeded.
  using Fill = std::function<absl::Status(Database&)>;
  static absl::Status Create(const std::filesystem::path& folder, const Fill& fill);
  // Makes the many commits of `fill` take effect together or not at all, on a database old or new.
  static absl::Status Amend(const std::filesystem::path& folder, const DatabaseOptions& options,
                            const Fill& fill);
  ~Database();

  // Reads at a pin see no later commit. It must not outlive the database.
  using Pin = std::shared_ptr<const rocksdb::Snapshot>;
  Pin PinNow() const;
  absl::StatusOr<std::optional<std::string>> Read(KeyFamily family, std::string_view key,
                                                  const Pin& pin = nullptr) const;
  // Visits the value of each key in turn. `keys` are sorted, and one that is absent is damage.
  using Visitor = std::function<void(std::string_view value)>;
  absl::Status ReadRows(std::span<const std::string> keys, const Visitor& visit) const;
  std::unique_ptr<Cursor> Scan(KeyFamily family, std::string prefix) const;
  absl::Status VerifyChecksums() const;

  // The keys of `values` sort before "z". The files of `rows` overlap no others.
  absl::Status Commit(TableWriter& values, std::span<const std::unique_ptr<TableWriter>> rows);
  // Deletes the files of rows that lie wholly within [from, to).
  absl::Status DeleteRowFiles(std::string_view from, std::string_view to);

  int64_t bytes() const;
  const FolderLayout& layout() const { return layout_; }
  const DatabaseOptions& options() const { return options_; }
  StoreGauges& gauges() { return gauges_; }

  static constexpr std::string_view kCommitCountKey = "z";

 private:
  friend class TableWriter;

  Database(const std::filesystem::path& folder, const DatabaseOptions& options);

  enum class Mode : uint8_t { kRead, kWrite, kCreate };
  absl::Status Build(Mode mode, const Fill& fill);
  absl::Status Inspect();
  absl::Status Connect(Mode mode);
  void Disconnect();
  rocksdb::ColumnFamilyHandle* Handle(KeyFamily family) const {
    return families_[static_cast<size_t>(family)];
  }

  DatabaseOptions options_;
  FolderLayout layout_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
  StoreGauges gauges_;
  mutable std::atomic<uint32_t> row_reads_;
  std::mutex commit_mutex_;
  uint64_t commits_ = 0;
};

}  // namespace hindsight
