#include "daemon/files/csv_records.h"

#include <absl/strings/str_split.h>
#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/base/text.h"
#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"

namespace hindsight {
namespace {

constexpr size_t kRowsSearchedForHeader = 100;
constexpr size_t kRowsStudied = 10'000;
constexpr size_t kMostColumns = 100'000;

// Gives libcsv one line at a time, so that every row knows its line.
class RowSplitter {
 public:
  enum class State { kComplete, kInQuotes, kBroken };

  explicit RowSplitter(char delimiter) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, delimiter);
    csv_set_blk_size(&parser_, 64 << 10);
  }
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;
  ~RowSplitter() { csv_free(&parser_); }

  State Add(std::string_view line) {
    // A stray quote within one line (a 5" screen) is plain text. After a line break it shows that
    // a quote was left open and has swallowed rows.
    csv_set_opts(&parser_, CSV_REPALL_NL | (rows_ > 0 ? 0 : CSV_STRICT));
    if (std::exchange(rows_, 0) > 0) {
      text_.clear();
      ends_.clear();
    }
    while (line.ends_with('\r')) line.remove_suffix(1);
    for (const std::string_view piece : {line, std::string_view("\n")}) {
      if (csv_parse(&parser_, piece.data(), piece.size(), OnCell, OnRow, this) < piece.size()) {
        return State::kBroken;
      }
    }
    if (rows_ > 1 || text_.size() > kLargestRecord || ends_.size() > kMostColumns)
      return State::kBroken;
    return rows_ == 1 ? State::kComplete : State::kInQuotes;
  }

  CsvRow cells() {
    cells_.clear();
    size_t start = 0;
    for (const size_t end : ends_) {
      cells_.emplace_back(text_.data() + start, end - start);
      start = end;
    }
    return cells_;
  }

 private:
  static void OnCell(void* text, size_t size, void* self) {
    auto& splitter = *static_cast<RowSplitter*>(self);
    if (splitter.ends_.size() > kMostColumns) return;
    splitter.text_.append(static_cast<const char*>(text), size);
    splitter.ends_.push_back(splitter.text_.size());
  }
  static void OnRow(int /*terminator*/, void* self) { ++static_cast<RowSplitter*>(self)->rows_; }

  csv_parser parser_{};
  int rows_ = 1;  // Ended by the last line.
  std::string text_;
  std::vector<size_t> ends_;
  std::vector<std::string_view> cells_;
};

class CsvReader final : public RecordReader {
 public:
  CsvReader(TextFile& file, const TableHead& head)
      : file_(file), lines_(file), splitter_(head.delimiter), header_line_(head.header_line) {}

  absl::StatusOr<bool> Next(FileRecord& record) override {
    do {
      ASSIGN_OR_RETURN(const bool more, NextRow(record));
      if (!more) return false;
    } while (record.line <= header_line_);
    return true;
  }

  // With a quote ahead, there is no telling whether a line starts a row.
  bool SkipToTail() override {
    return lines_.SkipToTail() && file_.text().find('"') == std::string_view::npos;
  }

 private:
  absl::StatusOr<bool> NextRow(FileRecord& record) {
    ASSIGN_OR_RETURN(bool more, lines_.Next(record));
    if (!more || record.too_long) return more;
    size_t length = 0;
    for (FileRecord line = record; more && !line.too_long && length <= kLargestRecord;) {
      if (!file_.IsUtf8(line.text)) return file_.EncodingError(line.line);
      const RowSplitter::State state = splitter_.Add(line.text);
      if (state == RowSplitter::State::kComplete) {
        record.cells = splitter_.cells();
        return true;
      }
      if (state == RowSplitter::State::kBroken && length == 0) {
        return file_.Error(
            record.line,
            fmt::format("the row has a bare carriage return, or over {} cells", kMostColumns));
      }
      if (state == RowSplitter::State::kBroken) break;
      length += line.text.size() + 1;
      ASSIGN_OR_RETURN(more, lines_.Next(line));
    }
    return file_.Error(
        record.line, "a quote opened in this row is not closed; within quotes, write \"\" for one");
  }

  TextFile& file_;
  LineReader lines_;
  RowSplitter splitter_;
  int64_t header_line_;
};

struct NumberedRow {
  int64_t line = 0;
  OwnedRow cells;
};

// Rows that hold something. `head` may end within a row, which is then dropped.
std::vector<NumberedRow> SplitHead(std::string_view head, char delimiter, size_t most) {
  const char terminator = LineReader::LineTerminator(head);
  const size_t last = head.rfind(terminator);
  if (head.size() >= kHeadBytes && last != head.npos) head = head.substr(0, last);
  std::vector<NumberedRow> rows;
  RowSplitter splitter(delimiter);
  int64_t line = 0;
  int64_t start = 1;
  for (const absl::string_view text : absl::StrSplit(ToAbsl(head), terminator)) {
    ++line;
    const RowSplitter::State state = splitter.Add(WithoutByteOrderMark(ToStd(text)));
    if (state == RowSplitter::State::kBroken || rows.size() == most) break;
    if (state == RowSplitter::State::kInQuotes) continue;
    const CsvRow cells = splitter.cells();
    if (!std::ranges::all_of(cells, &std::string_view::empty))
      rows.push_back({start, {cells.begin(), cells.end()}});
    start = line + 1;
  }
  return rows;
}

size_t CountPlainNames(CsvRow row) {
  return std::ranges::count_if(row, [](std::string_view cell) {
    const auto number = ReadNumber(cell);
    const auto time = ReadTime(cell);
    return !Trim(cell).empty() && !number.value && !number.ambiguous && !time.value &&
           !time.ambiguous;
  });
}

size_t FilledWidth(const OwnedRow& row) {
  return row.rend() - std::find_if_not(row.rbegin(), row.rend(), std::mem_fn(&std::string::empty));
}

size_t CountAsWide(const std::vector<NumberedRow>& rows, const OwnedRow& row) {
  if (row.size() == 1) return 1;  // Under the wrong delimiter, all rows are alike.
  return std::ranges::count_if(rows, [&](const NumberedRow& other) {
    return other.cells.size() == row.size() || FilledWidth(other.cells) == FilledWidth(row);
  });
}

struct HeaderChoice {
  std::pair<size_t, size_t> merit;  // Its names, then its cells.
  char delimiter = ',';
  size_t row = 0;
  int64_t line = INT64_MAX;
};

HeaderChoice ChooseHeader(std::string_view head, std::string_view delimiters,
                          const NameCounter& count_names, bool by_shape) {
  HeaderChoice best{.delimiter = delimiters[0]};
  for (const char delimiter : delimiters) {
    const std::vector<NumberedRow> rows = SplitHead(head, delimiter, kRowsSearchedForHeader);
    for (auto row = rows.begin(); row != rows.end(); ++row) {
      const size_t weight = by_shape ? CountAsWide(rows, row->cells) : 1;
      const std::pair merit{weight * count_names(CellsOf(row->cells)), row->cells.size()};
      if (merit.first > best.merit.first || (merit > best.merit && row->line <= best.line)) {
        best = {merit, delimiter, static_cast<size_t>(row - rows.begin()), row->line};
      }
    }
  }
  return best;
}

}  // namespace

TableHead FindTableHead(std::string_view head, const StreamSettings& stream,
                        const NameCounter& count_names) {
  const std::string delimiters = stream.delimiter ? std::string(1, *stream.delimiter) : ",;\t|";
  HeaderChoice choice;
  if (count_names) choice = ChooseHeader(head, delimiters, count_names, /*by_shape=*/false);
  const bool named = choice.merit.first >= 2;
  if (!named) {
    const NameCounter widest = [](CsvRow row) { return row.size(); };
    choice = ChooseHeader(head, delimiters, stream.columns.empty() ? CountPlainNames : widest,
                          /*by_shape=*/true);
  }

  TableHead table{.delimiter = choice.delimiter, .header = stream.columns};
  std::vector<NumberedRow> rows = SplitHead(head, choice.delimiter, kRowsStudied);
  size_t first = 0;
  if (!rows.empty() && (named || stream.columns.empty())) {
    table.header_line = rows[choice.row].line;
    table.header = std::move(rows[choice.row].cells);
    first = choice.row + 1;
  }
  for (size_t i = first; i < rows.size(); ++i) table.rows.push_back(std::move(rows[i].cells));
  return table;
}

std::unique_ptr<RecordReader> OpenCsvRecords(TextFile& file, const TableHead& head) {
  return std::make_unique<CsvReader>(file, head);
}

}  // namespace hindsight
