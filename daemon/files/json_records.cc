#include "daemon/files/json_records.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

class JsonLinesReader final : public RecordReader {
 public:
  explicit JsonLinesReader(TextFile& file) : lines_(file) {}

  absl::StatusOr<bool> Next(FileRecord& record) override {
    while (true) {
      ASSIGN_OR_RETURN(const bool more, lines_.Next(record));
      if (!more || record.too_long || record.text.starts_with('{') || !Trim(record.text).empty())
        return more;
    }
  }

  bool SkipToTail() override { return lines_.SkipToTail(); }

 private:
  LineReader lines_;
};

// Finds where one JSON value ends, and leaves judging it to the decoder.
class JsonExtent {
 public:
  // Goes on through `text`, and gives the place just past the value if it ends there.
  std::optional<size_t> Scan(std::string_view text) {
    for (size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (c == '\n') {
        ++newlines_;
        in_string_ = escaped_ = false;  // No string spans lines, so a stray quote harms only one.
      } else if (in_string_) {
        in_string_ = escaped_ || c != '"';
        escaped_ = !escaped_ && c == '\\';
      } else if (c == '"') {
        in_string_ = true;
      } else if (c == '{' || c == '[') {
        ++depth_;
      } else if (depth_ > 0 && (c == '}' || c == ']')) {
        if (--depth_ == 0) return i + 1;
      } else if (depth_ == 0 && (c == ',' || c == ']')) {
        return i;
      }
    }
    return std::nullopt;
  }

  int64_t newlines() const { return newlines_; }
  bool open() const { return depth_ > 0; }

 private:
  int64_t depth_ = 0;
  int64_t newlines_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

// The items of an array, or indented documents one after another, as jq prints them.
class JsonDocumentsReader final : public RecordReader {
 public:
  // `documents` is the file's text from the first one on.
  JsonDocumentsReader(TextFile& file, std::string_view documents) : file_(file) {
    const std::string_view above = file.text().substr(0, file.text().size() - documents.size());
    line_ += std::ranges::count(above, '\n');
    file.Consume(above.size());
  }

  absl::StatusOr<bool> Next(FileRecord& record) override {
    ASSIGN_OR_RETURN(bool more, SkipToDocument());
    if (!more && in_array_)
      return file_.Error(line_, "the JSON array is never closed; is the file cut short?");
    if (!more) return false;
    record = {.line = line_};
    JsonExtent extent;
    size_t length = 0;
    size_t skipped = 0;
    while (more) {
      const std::optional<size_t> end = extent.Scan(file_.text().substr(length));
      length = end ? length + *end : file_.text().size();
      if (end) break;
      if (length > kLargestRecord) {
        skipped += length;
        file_.Consume(std::exchange(length, 0));
      }
      if (skipped > kLongestSkippedRecord) return EndlessRecordError(file_, line_);
      ASSIGN_OR_RETURN(more, file_.ReadMore());
    }
    if (extent.open()) return file_.Error(line_, "the JSON that starts here is never closed");
    record.too_long = skipped + length > kLargestRecord;
    if (!record.too_long) record.text = file_.text().substr(0, length);
    file_.Consume(length);
    line_ += extent.newlines();
    return true;
  }

 private:
  absl::StatusOr<bool> SkipToDocument() {
    for (bool more = true; more;) {
      for (const char c : file_.text()) {
        const bool bracket = c == ']' || (c == '[' && !in_array_);
        if (!bracket && c != ',' && kJsonSpace.find(c) == kJsonSpace.npos) return true;
        if (bracket) in_array_ = c == '[';
        if (c == '\n') ++line_;
        file_.Consume(1);
      }
      ASSIGN_OR_RETURN(more, file_.ReadMore());
    }
    return false;
  }

  TextFile& file_;
  int64_t line_ = 1;
  bool in_array_ = false;
};

std::string_view AfterJsonSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kJsonSpace), text.size()));
}

bool StartsJsonDocuments(std::string_view head) {
  if (head.starts_with('[')) {
    const std::string_view inside = AfterJsonSpace(head.substr(1));
    return inside.starts_with('{') ||
           (inside.starts_with(']') && AfterJsonSpace(inside.substr(1)).empty());
  }
  const size_t end = head.find('\n');
  return end != head.npos && head.starts_with('{') && !Trim(head.substr(0, end)).ends_with('}') &&
         AfterJsonSpace(head.substr(end)).starts_with('"');
}

// From the line where an array or an indented document starts, below any title lines.
std::optional<std::string_view> FindJsonDocuments(std::string_view head) {
  constexpr int kMostTitleLines = 99;
  for (int line = 0; line <= kMostTitleLines && !head.empty(); ++line) {
    if (StartsJsonDocuments(head)) return head;
    const std::string_view title = head.substr(0, head.find('\n'));
    // Not a title, but an event, or a row of CSV whose quoted cell may go on with JSON.
    if (title.find('{') != title.npos || std::ranges::count(title, '"') % 2 == 1) break;
    head = AfterJsonSpace(head.substr(title.size()));
  }
  return std::nullopt;
}

// One damaged line at the top does not make a file CSV.
bool HoldsJsonLines(std::string_view head) {
  constexpr int kLinesJudged = 50;
  int lines = 0;
  int objects = 0;
  for (const absl::string_view line : absl::StrSplit(ToAbsl(head), '\n', absl::SkipWhitespace())) {
    if (Trim(ToStd(line)).starts_with("{\"")) ++objects;
    if (++lines == kLinesJudged) break;
  }
  return head.starts_with('{') || 4 * objects >= lines;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RecordReader>> OpenJsonRecords(TextFile& file) {
  const std::string_view head = AfterJsonSpace(WithoutByteOrderMark(file.text()));
  // UTF-16, workbooks and Parquet all have a zero among their first bytes.
  if (head.substr(0, 16).find('\0') != head.npos) return file.EncodingError(1);
  if (const auto documents = FindJsonDocuments(head))
    return std::make_unique<JsonDocumentsReader>(file, *documents);
  if (HoldsJsonLines(head)) return std::make_unique<JsonLinesReader>(file);
  return nullptr;
}

}  // namespace hindsight
