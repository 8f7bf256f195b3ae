#include "daemon/store/folder_layout.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <rocksdb/env.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <vector>

namespace hindsight {
namespace {

constexpr const char* kDatabaseName = "hindsight.db";
constexpr const char* kScratchName = "hindsight.tmp";
constexpr const char* kFormatName = "FORMAT";
constexpr const char* kFormatPrefix = "hindsight state format ";
constexpr const char* kMarkPrefix = "COMMITS-";

rocksdb::Status FromErrorCode(std::error_code error) {
  if (!error) return rocksdb::Status::OK();
  if (error == std::errc::no_space_on_device) return rocksdb::Status::NoSpace(error.message());
  return rocksdb::Status::IOError(error.message());
}

}  // namespace

FolderLayout::FolderLayout(std::filesystem::path folder, rocksdb::Env* env, bool temporary)
    : folder_(std::move(folder)),
      env_(env == nullptr ? rocksdb::Env::Default() : env),
      temporary_(temporary) {}

FolderLayout::~FolderLayout() {
  if (draft_ != Draft::kNone) ClearScratch().IgnoreError();
  if (lock_ >= 0) close(lock_);
}

absl::Status FolderLayout::Lock() {
  std::error_code error;
  // Slice values and rejects may be confidential. A folder that the user made keeps its mode.
  if (std::filesystem::create_directories(folder_, error)) chmod(folder_.c_str(), S_IRWXU);
  RETURN_IF_ERROR(Explain(FromErrorCode(error)));
  lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ >= 0 && flock(lock_, LOCK_EX | LOCK_NB) == 0) return absl::OkStatus();
  if (errno != EWOULDBLOCK) return Explain(FromErrorCode({errno, std::generic_category()}));
  return absl::FailedPreconditionError(
      fmt::format("the state in {} is in use by another hindsight process. Stop that one first, or "
                  "give this one its own `state_dir`",
                  folder_.string()));
}

absl::StatusOr<bool> FolderLayout::HoldsState() const {
  std::error_code error;
  const auto status = std::filesystem::symlink_status(database(), error);
  if (status.type() == std::filesystem::file_type::not_found) return false;
  RETURN_IF_ERROR(Explain(FromErrorCode(error)));
  return true;
}

absl::Status FolderLayout::CheckFormat() const {
  std::string text;
  RETURN_IF_ERROR(Explain(rocksdb::ReadFileToString(env_, database() / kFormatName, &text)));
  absl::string_view rest = text;
  int format = 0;
  if (!absl::ConsumePrefix(&rest, kFormatPrefix) || !absl::SimpleAtoi(rest, &format) ||
      format < 1) {
    return Damaged("the file FORMAT names no format");
  }
  if (format <= kStateFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("the state in {} has format {}, and this release reads formats up to {}. It was "
                  "left untouched: run the newer release that wrote it, or restore an older backup",
                  folder_.string(), format, kStateFormat));
}

absl::Status FolderLayout::DraftEmptyState() {
  RETURN_IF_ERROR(ClearScratch());
  draft_ = Draft::kEmpty;
  RETURN_IF_ERROR(Explain(env_->CreateDir(database())));
  RETURN_IF_ERROR(
      Explain(rocksdb::WriteStringToFile(env_, fmt::format("{}{}\n", kFormatPrefix, kStateFormat),
                                         database() / kFormatName, /*should_sync=*/true)));
  return Explain(rocksdb::WriteStringToFile(env_, "", MarkFile(0), /*should_sync=*/true));
}

absl::Status FolderLayout::DraftLinkedState() {
  RETURN_IF_ERROR(ClearScratch());
  draft_ = Draft::kLinked;
  using enum std::filesystem::copy_options;
  std::error_code error;
  std::filesystem::copy(folder_ / kDatabaseName, database(), recursive | create_hard_links, error);
  return Explain(FromErrorCode(error));
}

absl::Status FolderLayout::PublishDraft() {
  RETURN_IF_ERROR(SyncFolder(database()));
  const std::filesystem::path place = folder_ / kDatabaseName;
  if (draft_ == Draft::kEmpty) {
    RETURN_IF_ERROR(Explain(env_->RenameFile(database(), place)));
  } else if (renameat2(AT_FDCWD, database().c_str(), AT_FDCWD, place.c_str(), RENAME_EXCHANGE) !=
             0) {
    return Explain(FromErrorCode({errno, std::generic_category()}));
  }
  draft_ = Draft::kNone;
  RETURN_IF_ERROR(SyncFolder(folder_));
  SyncFolder(folder_ / "..").IgnoreError();  // It need not be ours to read.
  return ClearScratch();
}

absl::Status FolderLayout::ReadMark() {
  std::vector<std::string> names;
  RETURN_IF_ERROR(Explain(env_->GetChildren(database(), &names)));
  bool found = false;
  mark_ = 0;
  for (absl::string_view name : names) {
    uint64_t commits = 0;
    if (!absl::ConsumePrefix(&name, kMarkPrefix) || !absl::SimpleAtoi(name, &commits)) continue;
    mark_ = std::max(mark_, commits);
    found = true;
  }
  return found ? absl::OkStatus() : Damaged("the file COMMITS-* is missing");
}

absl::Status FolderLayout::MoveMark(uint64_t commits) {
  RETURN_IF_ERROR(Explain(env_->RenameFile(MarkFile(mark_), MarkFile(commits))));
  mark_ = commits;
  return absl::OkStatus();
}

absl::Status FolderLayout::ClearScratch() const {
  std::error_code error;
  std::filesystem::remove_all(folder_ / kScratchName, error);
  RETURN_IF_ERROR(Explain(FromErrorCode(error)));
  return Explain(env_->CreateDir(folder_ / kScratchName));
}

std::string FolderLayout::NewScratchFile() {
  return folder_ / kScratchName / fmt::format("{}.table", ++scratch_files_);
}

std::filesystem::path FolderLayout::database() const {
  return (draft_ == Draft::kNone ? folder_ : folder_ / kScratchName) / kDatabaseName;
}

int64_t FolderLayout::free_bytes() const {
  uint64_t bytes = 0;
  return env_->GetFreeSpace(folder_, &bytes).ok() ? static_cast<int64_t>(bytes) : 0;
}

std::filesystem::path FolderLayout::MarkFile(uint64_t commits) const {
  return database() / fmt::format("{}{}", kMarkPrefix, commits);
}

absl::Status FolderLayout::SyncFolder(const std::filesystem::path& path) const {
  std::unique_ptr<rocksdb::Directory> directory;
  RETURN_IF_ERROR(Explain(env_->NewDirectory(path, &directory)));
  return Explain(directory->Fsync());
}

absl::Status FolderLayout::Explain(const rocksdb::Status& status) const {
  if (status.ok()) return absl::OkStatus();
  if (temporary_) {
    return absl::UnavailableError(
        fmt::format("cannot spill to {} ({}). Point TMPDIR at a disk with room, or raise `memory`",
                    folder_.string(), status.ToString()));
  }
  // RocksDB keeps only the text of a failure to write its options file.
  if (status.IsNoSpace() || status.ToString().find("No space left") != std::string::npos) {
    return absl::ResourceExhaustedError(
        fmt::format("the disk that holds {} is full ({}). What was saved is intact: make room and "
                    "start again",
                    folder_.string(), status.ToString()));
  }
  if (!status.IsIOError() || status.IsPathNotFound()) return Damaged(status.ToString());
  return absl::UnavailableError(
      fmt::format("cannot use the state in {} ({}). Check the disk, its quota and the folder's "
                  "permissions, and start again",
                  folder_.string(), status.ToString()));
}

absl::Status FolderLayout::Damaged(std::string_view evidence) const {
  return absl::DataLossError(
      fmt::format("the state in {} is damaged ({}). Move the folder away, then `hindsight state "
                  "restore` a backup or start afresh from what Kafka still holds",
                  folder_.string(), evidence));
}

}  // namespace hindsight
