// Tables as spreadsheets and databases export them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/files/records.h"

namespace hindsight {

using OwnedRow = std::vector<std::string>;

inline std::vector<std::string_view> CellsOf(const OwnedRow& row) {
  return {row.begin(), row.end()};
}

// What the top of a file shows.
struct TableHead {
  char delimiter = ',';
  int64_t header_line = 0;  // Titles come before it. 0: the file has no header.
  OwnedRow header;
  std::vector<OwnedRow> rows;  // The first ones below it.
};

// How many of a row's cells could be the column names sought.
using NameCounter = std::function<size_t(CsvRow row)>;

// Takes as the header the row with the most names, trying each delimiter unless `stream` states
// one. Where no row has two, or `count_names` is null, the stream's `columns` stand in, or else
// the row that is as wide as most and has the most words.
TableHead FindTableHead(std::string_view head, const StreamSettings& stream,
                        const NameCounter& count_names);

// The rows below the header.
std::unique_ptr<RecordReader> OpenCsvRecords(TextFile& file, const TableHead& head);

}  // namespace hindsight
