#include "daemon/files/text_file.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <simdjson.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

namespace hindsight {
namespace {

constexpr size_t kReadBytes = 256 << 10;

absl::Status CannotRead(std::string_view name, std::string_view cause) {
  return absl::FailedPreconditionError(fmt::format("cannot read {}: {}", name, cause));
}

int OpenDescriptor(const std::string& path) {
  if (path != kStandardInput) return open(path.c_str(), O_RDONLY | O_CLOEXEC);
  lseek(STDIN_FILENO, 0, SEEK_SET);  // Fails harmlessly on a pipe.
  return dup(STDIN_FILENO);
}

}  // namespace

std::string_view InputName(const std::string& path) {
  return path == kStandardInput ? std::string_view("standard input") : path;
}

absl::StatusOr<std::unique_ptr<TextFile>> TextFile::Open(const std::string& path,
                                                         const std::string& encoding) {
  const int descriptor = OpenDescriptor(path);
  gzFile stream = descriptor < 0 ? nullptr : gzdopen(descriptor, "rb");
  if (stream == nullptr) return CannotRead(InputName(path), std::strerror(errno));
  gzbuffer(stream, kReadBytes / 4);
  std::unique_ptr<TextFile> file(new TextFile(std::string(InputName(path)), stream));

  if (!absl::EqualsIgnoreCase(encoding, "UTF-8")) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) == -1) {
      return absl::InvalidArgumentError(
          fmt::format("unknown encoding '{}'; `iconv -l` lists the known ones", encoding));
    }
    file->converter_ = converter;
  }
  for (bool more = true; more && file->text().size() < kHeadBytes;) {
    ASSIGN_OR_RETURN(more, file->ReadMore());
  }
  return file;
}

TextFile::~TextFile() {
  gzclose(file_);
  if (converter_ != nullptr) iconv_close(converter_);
}

absl::StatusOr<bool> TextFile::ReadBytes(std::string& into) {
  const size_t before = into.size();
  into.resize(before + kReadBytes);
  const int count = gzread(file_, into.data() + before, kReadBytes);
  const int system_error = errno;
  into.resize(before + std::max(count, 0));
  int error = Z_OK;
  gzerror(file_, &error);
  if (error == Z_OK) return count > 0;
  if (error == Z_ERRNO) return CannotRead(name_, std::strerror(system_error));
  return CannotRead(
      name_, error == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged");
}

absl::Status TextFile::Convert() {
  constexpr size_t kMostGrowth = 4;
  const size_t before = buffer_.size();
  size_t unread = unconverted_.size();
  size_t room = kMostGrowth * unread;
  buffer_.resize(before + room);
  char* from = unconverted_.data();
  char* to = buffer_.data() + before;
  const bool illegal = iconv(converter_, &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ;
  buffer_.resize(buffer_.size() - room);
  unconverted_.erase(0, unconverted_.size() - unread);  // A character may straddle two reads.
  return illegal ? CannotRead(name_, "the text is not in the stated encoding") : absl::OkStatus();
}

absl::StatusOr<bool> TextFile::ReadMore() {
  buffer_.erase(0, std::exchange(consumed_, 0));
  if (converter_ == nullptr) {
    absl::StatusOr<bool> more = ReadBytes(buffer_);
    buffer_is_utf8_ = simdjson::validate_utf8(buffer_);
    return more;
  }
  ASSIGN_OR_RETURN(const bool more, ReadBytes(unconverted_));
  if (unconverted_.empty()) return false;
  const size_t before = buffer_.size();
  RETURN_IF_ERROR(Convert());
  if (more || buffer_.size() > before) return true;
  return CannotRead(name_, "it ends within a character of the stated encoding");
}

bool TextFile::SkipToTail() {
  constexpr z_off_t kTailBytes = 64 << 10;
  std::error_code unknown;
  const auto size = static_cast<z_off_t>(std::filesystem::file_size(name_, unknown));
  if (unknown || converter_ != nullptr || gzdirect(file_) == 0 || size - kTailBytes < gztell(file_))
    return false;
  consumed_ = buffer_.size();
  return gzseek(file_, size - kTailBytes, SEEK_SET) >= 0 && ReadMore().value_or(false);
}

bool TextFile::IsUtf8(std::string_view piece) const {
  return buffer_is_utf8_ || simdjson::validate_utf8(piece.data(), piece.size());
}

int64_t TextFile::bytes_read() const { return std::max<int64_t>(gzoffset(file_), 0); }

absl::Status TextFile::Error(int64_t line, std::string_view problem) const {
  return absl::FailedPreconditionError(fmt::format("{}:{}: {}", name_, line, problem));
}

absl::Status TextFile::EncodingError(int64_t line) const {
  return Error(line,
               "the text is not UTF-8; save it as UTF-8 CSV or JSON, or name its `encoding` "
               "(--encoding), such as windows-1252 or UTF-16");
}

absl::StatusOr<std::string> MakeRereadable(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_other(path == kStandardInput ? "/dev/stdin" : path, ignored))
    return path;
  std::string name = std::filesystem::temp_directory_path() / "hindsight-XXXXXX";
  const int copy = mkstemp(name.data());
  if (copy >= 0) unlink(name.c_str());
  const int pipe = OpenDescriptor(path);
  std::string bytes(kReadBytes, '\0');
  ssize_t count = -1;
  while (copy >= 0 && (count = read(pipe, bytes.data(), bytes.size())) > 0) {
    if (write(copy, bytes.data(), count) != count) break;
  }
  const bool copied = count == 0 && dup2(copy, STDIN_FILENO) >= 0;
  const std::string cause = std::strerror(errno);
  close(pipe);
  close(copy);
  if (copied) return std::string(kStandardInput);
  return CannotRead(InputName(path), "copying it to a temporary file failed: " + cause);
}

}  // namespace hindsight
