// What splits a file's text into records, and the lines that most formats are made of.
#pragma once

#include <cstdint>
#include <string_view>

#include "daemon/files/text_file.h"
#include "lib/decode/csv_decoder.h"

namespace hindsight {

// Its views last until the next one is read.
struct FileRecord {
  int64_t line = 0;  // Where it starts.
  std::string_view text;
  CsvRow cells;           // CSV only, in place of `text`.
  bool too_long = false;  // It was skipped, and has no text or cells.
};

// Each reader's file outlives it.
class RecordReader {
 public:
  virtual ~RecordReader() = default;
  // False at the end of the file.
  virtual absl::StatusOr<bool> Next(FileRecord& record) = 0;
  // Goes on from the file's last few records, with no true line numbers. After false, the format or
  // the file did not allow it, and the reader is spent.
  virtual bool SkipToTail() { return false; }
};

// Every line, without its terminator or a byte-order mark.
class LineReader final : public RecordReader {
 public:
  explicit LineReader(TextFile& file) : file_(file), terminator_(LineTerminator(file.text())) {}
  absl::StatusOr<bool> Next(FileRecord& record) override;
  bool SkipToTail() override {
    FileRecord partial;
    return file_.SkipToTail() && Next(partial).value_or(false);
  }

  static char LineTerminator(std::string_view head);

 private:
  TextFile& file_;
  char terminator_;
  int64_t line_ = 0;
};

absl::Status EndlessRecordError(const TextFile& file, int64_t line);

}  // namespace hindsight
