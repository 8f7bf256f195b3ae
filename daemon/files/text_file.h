// A file or standard input, plain or gzip, as UTF-8 text in bounded memory.
#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "lib/base/status.h"
#include "lib/decode/record_limits.h"

struct gzFile_s;

namespace hindsight {

inline constexpr std::string_view kStandardInput = "-";

inline constexpr size_t kHeadBytes = size_t{1} << 20;
// A line or JSON document past kLargestRecord is skipped, and counted as a reject. Past this much
// of one, the file is refused, so that a small gzip file cannot keep us busy.
inline constexpr size_t kLongestSkippedRecord = size_t{256} << 20;

class TextFile {
 public:
  // `encoding` is a name that iconv knows.
  static absl::StatusOr<std::unique_ptr<TextFile>> Open(const std::string& path,
                                                        const std::string& encoding);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile();

  // What has been read and not consumed: after Open, kHeadBytes or more, or the whole file.
  std::string_view text() const { return std::string_view(buffer_).substr(consumed_); }
  void Consume(size_t bytes) { consumed_ += bytes; }
  // Lengthens `text()`, and spoils views of it. False at the end of the file.
  absl::StatusOr<bool> ReadMore();

  // Leaves only the file's last bytes to read, and has them in `text()`. False if that takes more
  // than a seek.
  bool SkipToTail();

  // Of a piece of the text read last. Nearly free where all of that is.
  bool IsUtf8(std::string_view piece) const;

  // Of the file as stored, for a progress bar.
  int64_t bytes_read() const;

  absl::Status Error(int64_t line, std::string_view problem) const;
  absl::Status EncodingError(int64_t line) const;

 private:
  TextFile(std::string name, gzFile_s* file) : name_(std::move(name)), file_(file) {}

  absl::StatusOr<bool> ReadBytes(std::string& into);
  absl::Status Convert();

  std::string name_;
  gzFile_s* file_;
  iconv_t converter_ = nullptr;  // Null for UTF-8.
  std::string unconverted_;
  std::string buffer_;
  size_t consumed_ = 0;
  bool buffer_is_utf8_ = true;
};

// What messages call the input at this path.
std::string_view InputName(const std::string& path);

// A path that gives the same text each time it is opened. A pipe is copied to a temporary file,
// which then stands in for standard input.
absl::StatusOr<std::string> MakeRereadable(const std::string& path);

}  // namespace hindsight
