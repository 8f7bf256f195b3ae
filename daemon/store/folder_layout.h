// The files of a state folder that are not RocksDB's, and what to tell a user when one fails.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "lib/base/status.h"

namespace rocksdb {
class Env;
class Status;
}  // namespace rocksdb

namespace hindsight {

inline constexpr int kStateFormat = 1;

class FolderLayout {
 public:
  FolderLayout(std::filesystem::path folder, rocksdb::Env* env, bool temporary);
  FolderLayout(const FolderLayout&) = delete;
  FolderLayout& operator=(const FolderLayout&) = delete;
  ~FolderLayout();

  // Makes the folder if need be, and keeps other writers out for as long as this object lives.
  absl::Status Lock();
  absl::StatusOr<bool> HoldsState() const;
  absl::Status CheckFormat() const;

  // Until a draft is published, database() is out of sight in the scratch folder.
  absl::Status DraftEmptyState();
  absl::Status DraftLinkedState();  // Hard links: RocksDB changes no file that it finds.
  absl::Status PublishDraft();

  // The count of commits is also kept in the name of an empty file. It may lag but never lead, so
  // a database with a lower count has lost its tail, which RocksDB would take for a crash.
  absl::Status ReadMark();
  absl::Status MoveMark(uint64_t commits);
  uint64_t mark() const { return mark_; }

  absl::Status ClearScratch() const;
  std::string NewScratchFile();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path database() const;
  int64_t free_bytes() const;
  rocksdb::Env* env() const { return env_; }

  absl::Status Explain(const rocksdb::Status& status) const;
  absl::Status Damaged(std::string_view evidence) const;

 private:
  std::filesystem::path MarkFile(uint64_t commits) const;
  absl::Status SyncFolder(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
  rocksdb::Env* env_;
  bool temporary_;
  enum class Draft : uint8_t { kNone, kEmpty, kLinked } draft_ = Draft::kNone;
  int lock_ = -1;
  uint64_t mark_ = 0;
  std::atomic<uint64_t> scratch_files_;
};

}  // namespace hindsight
