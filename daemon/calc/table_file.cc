#include "daemon/calc/table_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "daemon/files/csv_records.h"
#include "lib/base/text.h"
#include "lib/decode/spellings.h"
#include "lib/report/writers/wording.h"

namespace hindsight {
namespace {

constexpr size_t kMostTables = 100'000;

using CellColumns = std::array<size_t, kCellNames.size()>;

auto Names(std::string_view name) {
  return [name](std::string_view cell) { return NormalWord(cell) == name; };
}

size_t CountCellNames(CsvRow row) {
  return std::ranges::count_if(
      kCellNames, [&](const auto& cell) { return std::ranges::any_of(row, Names(cell.first)); });
}

absl::StatusOr<CellColumns> FindCellColumns(const TextFile& text, const TableHead& head) {
  CellColumns columns;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string_view name = kCellNames[i].first;
    const auto found = std::ranges::count_if(head.header, Names(name));
    if (found == 0 && text.text().find('\0') != std::string_view::npos) {
      return text.EncodingError(1);
    }
    if (found != 1) {
      return text.Error(std::max<int64_t>(head.header_line, 1),
                        fmt::format("{} named {}; the header needs tp, fp, fn and tn",
                                    found == 0 ? "no column is" : "several columns are", name));
    }
    columns[i] = std::ranges::find_if(head.header, Names(name)) - head.header.begin();
  }
  return columns;
}

absl::StatusOr<double> ReadCount(std::string_view cell, std::string_view name,
                                 std::optional<char> decimal_mark) {
  const auto refuse = [&](std::string_view why) {
    return absl::DataLossError(fmt::format("{} is '{}', {}", name, DisplayName(cell), why));
  };
  const auto read = ReadNumber(cell, decimal_mark);
  // Counts are whole, so 1.234 is as likely to be a thousand and more as 1,234 is.
  if (!decimal_mark && ReadNumber(cell, '.').value != ReadNumber(cell, ',').value &&
      ReadNumber(cell, '.').value && ReadNumber(cell, ',').value && !DecimalMarkShownBy(cell)) {
    return refuse("which has two readings; give --decimal-mark");
  }
  if (!read.value || !IsCount(*read.value) || Trim(cell).ends_with('%')) {
    return refuse("which is not a count");
  }
  return *read.value;
}

// A spreadsheet's own sum of the rows above it.
bool IsTotal(CsvRow row, const Cells& cells, const Cells& sums) {
  const auto says_so = [](std::string_view cell) {
    const std::string word = NormalWord(cell);
    return word.find("total") != std::string::npos || word.starts_with("sum") || word == "all";
  };
  const auto adds_up = [&](const auto& cell) { return cells.*cell.second == sums.*cell.second; };
  return std::ranges::any_of(row, says_so) && std::ranges::all_of(kCellNames, adds_up);
}

}  // namespace

absl::StatusOr<std::vector<Confusion>> ReadTables(const TableFile& file) {
  ASSIGN_OR_RETURN(const auto text, TextFile::Open(file.path, file.encoding));
  const TableHead head = FindTableHead(text->text(), {}, CountCellNames);
  ASSIGN_OR_RETURN(const CellColumns columns, FindCellColumns(*text, head));
  const std::optional<char> decimal_mark =
      file.decimal_mark.empty() ? std::nullopt : std::optional(file.decimal_mark.front());

  std::vector<Confusion> tables;
  Cells sums;
  const auto records = OpenCsvRecords(*text, head);
  for (FileRecord record;;) {
    ASSIGN_OR_RETURN(const bool more, records->Next(record));
    if (!more && tables.empty())
      return text->Error(head.header_line, "no table is below the header");
    if (!more) return tables;
    const CsvRow row = record.cells;
    const auto blank = [](std::string_view cell) { return Trim(cell).empty(); };
    if (record.too_long) return text->Error(record.line, "the row is too long");
    if (std::ranges::all_of(row, blank) || CountCellNames(row) == columns.size()) continue;
    if (!std::ranges::all_of(row.subspan(std::min(row.size(), head.header.size())), blank)) {
      return text->Error(record.line, "the row has more cells than the header");
    }
    if (tables.size() == kMostTables) return text->Error(record.line, "over 100,000 tables");
    Cells cells;
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto& [name, cell] = kCellNames[i];
      const auto count =
          ReadCount(columns[i] < row.size() ? row[columns[i]] : "", name, decimal_mark);
      if (!count.ok()) return text->Error(record.line, ToStd(count.status().message()));
      cells.*cell = *count;
    }
    if (IsTotal(row, cells, sums)) continue;
    for (const auto& [name, cell] : kCellNames) sums.*cell += cells.*cell;
    tables.push_back(Confusion::Of(cells));
  }
}

}  // namespace hindsight
