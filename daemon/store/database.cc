#include "daemon/store/database.h"

#include <fmt/format.h>
#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <thread>

#include "lib/base/bytes.h"

namespace hindsight {
namespace {

constexpr uint64_t kTableFileBytes = 256 << 20;  // A file's index is in memory until it ends.
constexpr size_t kFileBufferBytes = 256 << 10;
constexpr int kAttemptsToRead = 20;

// Errors reach the user as statuses, and a log file would be one more thing to fill the disk.
class NoLogger : public rocksdb::Logger {
 public:
  NoLogger() : rocksdb::Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}
  using rocksdb::Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::DBOptions WholeOptions(rocksdb::Env* env) {
  rocksdb::DBOptions options;
  options.env = env;
  options.info_log = std::make_shared<NoLogger>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.allow_fallocate = false;
  options.max_manifest_file_size = 1 << 20;
  options.max_open_files = -1;  // A reader then keeps the files that the writer deletes.
  options.max_file_opening_threads = 1;
  options.writable_file_max_buffer_size = kFileBufferBytes;
  options.max_bgerror_resume_count = 0;
  return options;
}

std::vector<rocksdb::ColumnFamilyDescriptor> FamilyOptions(size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  table.block_cache = rocksdb::NewLRUCache(cache_bytes, /*num_shard_bits=*/0,
                                           /*strict_capacity_limit=*/false,
                                           /*high_pri_pool_ratio=*/0.9);
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.index_block_restart_interval = 8;
  table.block_size = 1024;  // Less than a page of rows, so that a lookup reads only its own.

  rocksdb::ColumnFamilyOptions rows;
  rows.compression = rocksdb::kNoCompression;
  rows.write_buffer_size = 64 << 10;  // Nothing is written through it.
  rows.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));

  rocksdb::ColumnFamilyOptions values = rows;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.partition_filters = true;
  values.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  values.compaction_style = rocksdb::kCompactionStyleUniversal;
  values.compaction_options_universal.max_size_amplification_percent = 100;
  values.level0_file_num_compaction_trigger = 6;

  rows.disable_auto_compactions = true;  // Generations never overlap.
  return {{rocksdb::kDefaultColumnFamilyName, values}, {"rows", rows}};
}

void AllowManyOpenFiles() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

class PrefixCursor : public Cursor {
 public:
  PrefixCursor(rocksdb::Iterator* iterator, std::string prefix, const FolderLayout& layout)
      : iterator_(iterator), prefix_(std::move(prefix)), layout_(layout) {}

  absl::StatusOr<bool> Next() override {
    if (std::exchange(started_, true)) {
      iterator_->Next();
    } else {
      iterator_->Seek(prefix_);
    }
    if (iterator_->Valid()) return key().starts_with(prefix_);
    RETURN_IF_ERROR(layout_.Explain(iterator_->status()));
    return false;
  }
  std::string_view key() const override { return iterator_->key().ToStringView(); }
  std::string_view value() const override { return iterator_->value().ToStringView(); }

 private:
  std::unique_ptr<rocksdb::Iterator> iterator_;
  std::string prefix_;
  const FolderLayout& layout_;
  bool started_ = false;
};

}  // namespace

TableWriter::TableWriter(Database& database, KeyFamily family)
    : database_(database), family_(family) {}

TableWriter::~TableWriter() {
  file_.reset();
  for (const std::string& path : paths_) {
    database_.layout_.env()->DeleteFile(path).PermitUncheckedError();
  }
}

absl::Status TableWriter::Put(std::string_view key, std::optional<std::string_view> value) {
  FolderLayout& layout = database_.layout_;
  if (file_ == nullptr) {
    const rocksdb::Options options = database_.db_->GetOptions(database_.Handle(family_));
    file_ = std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(options), options,
                                                     database_.Handle(family_),
                                                     /*invalidate_page_cache=*/false);
    RETURN_IF_ERROR(layout.Explain(file_->Open(paths_.emplace_back(layout.NewScratchFile()))));
  }
  RETURN_IF_ERROR(layout.Explain(value ? file_->Put(key, *value) : file_->Delete(key)));
  return file_->FileSize() < kTableFileBytes ? absl::OkStatus() : EndFile();
}

absl::Status TableWriter::EndFile() {
  if (file_ == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(database_.layout_.Explain(file_->Finish()));
  file_.reset();
  return absl::OkStatus();
}

Database::Database(const std::filesystem::path& folder, const DatabaseOptions& options)
    : options_(options), layout_(folder, options.env, options.temporary) {
  AllowManyOpenFiles();
}

Database::~Database() { Disconnect(); }

absl::StatusOr<std::shared_ptr<Database>> Database::Open(const std::filesystem::path& folder,
                                                         const DatabaseOptions& options) {
  std::shared_ptr<Database> database(new Database(folder, options));
  RETURN_IF_ERROR(database->layout_.Lock());
  ASSIGN_OR_RETURN(const bool exists, database->layout_.HoldsState());
  const Fill nothing = [](Database&) { return absl::OkStatus(); };
  if (!exists) RETURN_IF_ERROR(database->Build(Mode::kCreate, nothing));
  // Opening to write deletes the files that a damaged manifest no longer lists, so look first.
  RETURN_IF_ERROR(database->Inspect());
  RETURN_IF_ERROR(database->layout_.ClearScratch());
  RETURN_IF_ERROR(database->Connect(Mode::kWrite));
  return database;
}

absl::StatusOr<std::shared_ptr<Database>> Database::OpenToRead(
    const std::filesystem::path& folder) {
  std::shared_ptr<Database> database(new Database(folder, {}));
  ASSIGN_OR_RETURN(const bool exists, database->layout_.HoldsState());
  if (!exists) return absl::NotFoundError(fmt::format("{} holds no state", folder.string()));
  // RocksDB promises nothing of a read-only opening beside a writer. Here nothing is in its log,
  // table files never change and all stay open, so the one risk is that the daemon deletes a file
  // between our reading the list and opening it. A secondary instance would pass over a missing
  // file in silence.
  absl::Status status = database->Inspect();
  for (int attempt = 1; absl::IsDataLoss(status) && attempt < kAttemptsToRead; ++attempt) {
    std::this_thread::sleep_for(Duration(2 * attempt));
    status = database->Inspect();
  }
  RETURN_IF_ERROR(status);
  return database;
}

absl::Status Database::Create(const std::filesystem::path& folder, const Fill& fill) {
  Database database(folder, {});
  RETURN_IF_ERROR(database.layout_.Lock());
  ASSIGN_OR_RETURN(const bool exists, database.layout_.HoldsState());
  if (!exists) return database.Build(Mode::kCreate, fill);
  return absl::AlreadyExistsError(fmt::format(
      "{} already holds a state, which is never overwritten. Move it away or name another folder",
      folder.string()));
}

absl::Status Database::Amend(const std::filesystem::path& folder, const DatabaseOptions& options,
                             const Fill& fill) {
  Database database(folder, options);
  RETURN_IF_ERROR(database.layout_.Lock());
  ASSIGN_OR_RETURN(const bool exists, database.layout_.HoldsState());
  if (exists) RETURN_IF_ERROR(database.Inspect());
  return database.Build(exists ? Mode::kWrite : Mode::kCreate, fill);
}

absl::Status Database::Build(Mode mode, const Fill& fill) {
  RETURN_IF_ERROR(mode == Mode::kCreate ? layout_.DraftEmptyState() : layout_.DraftLinkedState());
  RETURN_IF_ERROR(Connect(mode));
  RETURN_IF_ERROR(fill(*this));
  Disconnect();
  return layout_.PublishDraft();
}

absl::Status Database::Inspect() {
  RETURN_IF_ERROR(layout_.CheckFormat());
  RETURN_IF_ERROR(layout_.ReadMark());
  RETURN_IF_ERROR(Connect(Mode::kRead));
  ASSIGN_OR_RETURN(const auto count, Read(KeyFamily::kValues, kCommitCountKey));
  commits_ = 0;
  if (count) RETURN_IF_ERROR(FromBytes(*count, commits_));
  if (commits_ >= layout_.mark()) return absl::OkStatus();
  return layout_.Damaged(
      fmt::format("its MANIFEST lists {} of at least {} commits", commits_, layout_.mark()));
}

absl::Status Database::Connect(Mode mode) {
  Disconnect();
  rocksdb::DBOptions whole = WholeOptions(layout_.env());
  whole.create_if_missing = whole.create_missing_column_families = mode == Mode::kCreate;
  const auto families = FamilyOptions(options_.block_cache);
  const std::string path = layout_.database();
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status =
      mode == Mode::kRead ? rocksdb::DB::OpenForReadOnly(whole, path, families, &families_, &opened)
                          : rocksdb::DB::Open(whole, path, families, &families_, &opened);
  db_.reset(opened);
  if (!status.ok()) families_.clear();
  return layout_.Explain(status);
}

void Database::Disconnect() {
  for (rocksdb::ColumnFamilyHandle* family : std::exchange(families_, {})) {
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
  db_.reset();
}

Database::Pin Database::PinNow() const {
  return {db_->GetSnapshot(), [this](const rocksdb::Snapshot* pin) { db_->ReleaseSnapshot(pin); }};
}

absl::StatusOr<std::optional<std::string>> Database::Read(KeyFamily family, std::string_view key,
                                                          const Pin& pin) const {
  rocksdb::ReadOptions options;
  options.snapshot = pin.get();
  std::string value;
  const rocksdb::Status status = db_->Get(options, Handle(family), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  RETURN_IF_ERROR(layout_.Explain(status));
  return value;
}

absl::Status Database::ReadRows(std::span<const std::string> keys, const Visitor& visit) const {
  constexpr size_t kAtOnce = 32;
  for (size_t first = 0; first < keys.size(); first += kAtOnce) {
    const size_t count = std::min(kAtOnce, keys.size() - first);
    std::array<rocksdb::Slice, kAtOnce> names;
    std::array<rocksdb::PinnableSlice, kAtOnce> values;
    std::array<rocksdb::Status, kAtOnce> statuses;
    std::ranges::copy(keys.subspan(first, count), names.begin());
    rocksdb::ReadOptions options;
    // Only the index is worth caching, and a few reads are enough to bring it in.
    options.fill_cache = row_reads_++ % 8 == 0;
    db_->MultiGet(options, Handle(KeyFamily::kRows), count, names.data(), values.data(),
                  statuses.data(), /*sorted_input=*/true);
    for (size_t i = 0; i < count; ++i) {
      RETURN_IF_ERROR(layout_.Explain(statuses[i]));
      visit(values[i].ToStringView());
    }
  }
  return absl::OkStatus();
}

std::unique_ptr<Cursor> Database::Scan(KeyFamily family, std::string prefix) const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  options.readahead_size = kFileBufferBytes / 2;
  return std::make_unique<PrefixCursor>(db_->NewIterator(options, Handle(family)),
                                        std::move(prefix), layout_);
}

absl::Status Database::VerifyChecksums() const { return layout_.Explain(db_->VerifyChecksum()); }

absl::Status Database::Commit(TableWriter& values,
                              std::span<const std::unique_ptr<TableWriter>> rows) {
  const std::scoped_lock lock(commit_mutex_);
  RETURN_IF_ERROR(values.Put(kCommitCountKey, ToBytes(commits_ + 1)));
  RETURN_IF_ERROR(values.EndFile());
  std::vector<std::string> row_paths;
  for (const auto& writer : rows) {
    RETURN_IF_ERROR(writer->EndFile());
    row_paths.insert(row_paths.end(), writer->paths().begin(), writer->paths().end());
  }

  std::vector<rocksdb::IngestExternalFileArg> files;
  const auto add = [&](KeyFamily family, const std::vector<std::string>& paths) {
    rocksdb::IngestExternalFileArg& batch = files.emplace_back();
    batch.column_family = Handle(family);
    batch.external_files = paths;
    batch.options.move_files = true;
    batch.options.write_global_seqno = false;
  };
  add(KeyFamily::kValues, values.paths());
  if (!row_paths.empty()) add(KeyFamily::kRows, row_paths);
  RETURN_IF_ERROR(layout_.Explain(db_->IngestExternalFiles(files)));
  ++gauges_.checkpoints;
  return layout_.MoveMark(++commits_);
}

// RocksDB spares level 0, but ingests a file that overlaps no other into the last level.
absl::Status Database::DeleteRowFiles(std::string_view from, std::string_view to) {
  const rocksdb::Slice begin(from);
  const rocksdb::Slice end(to);
  return layout_.Explain(rocksdb::DeleteFilesInRange(db_.get(), Handle(KeyFamily::kRows), &begin,
                                                     &end,
                                                     /*include_end=*/false));
}

int64_t Database::bytes() const {
  uint64_t bytes = 0;
  db_->GetAggregatedIntProperty(rocksdb::DB::Properties::kTotalSstFilesSize, &bytes);
  return static_cast<int64_t>(bytes);
}

}  // namespace hindsight
