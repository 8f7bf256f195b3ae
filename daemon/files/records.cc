#include "daemon/files/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/base/text.h"

namespace hindsight {

absl::Status EndlessRecordError(const TextFile& file, int64_t line) {
  return file.Error(line,
                    fmt::format("the record is too long: over {} MiB, where the limit is {} MiB",
                                kLongestSkippedRecord >> 20, kLargestRecord >> 20));
}

// Spreadsheets for the Mac end rows with a bare CR, and may still have LF within cells.
char LineReader::LineTerminator(std::string_view head) {
  const size_t end = head.find_first_of("\r\n");
  const size_t after = head.find_first_not_of('\r', end);
  return after != end && after != head.npos && head[after] != '\n' ? '\r' : '\n';
}

absl::StatusOr<bool> LineReader::Next(FileRecord& record) {
  record = {.line = ++line_};
  size_t skipped = 0;
  size_t end = file_.text().find(terminator_);
  while (end == std::string_view::npos) {
    size_t searched = file_.text().size();
    if (searched > kLargestRecord) {
      skipped += searched;
      file_.Consume(std::exchange(searched, 0));
    }
    if (skipped > kLongestSkippedRecord) return EndlessRecordError(file_, line_);
    ASSIGN_OR_RETURN(const bool more, file_.ReadMore());
    if (!more && searched + skipped == 0) return false;
    end = more ? file_.text().find(terminator_, searched) : searched;
  }
  record.too_long = skipped + end > kLargestRecord;
  if (!record.too_long) record.text = WithoutByteOrderMark(file_.text().substr(0, end));
  file_.Consume(std::min(end + 1, file_.text().size()));
  return true;
}

}  // namespace hindsight
