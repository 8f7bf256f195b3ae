// CSV on a topic, where the config's `columns` stand in for a header.

#include <csv.h>

#include <memory>
#include <string>
#include <vector>

#include "lib/decode/columns.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

class CsvRecordReader : public Reader {
 public:
  explicit CsvRecordReader(const ReaderPlan& plan)
      : cells_(plan.stream->columns.begin(), plan.stream->columns.end()),
        columns_(*plan.tree, cells_),
        row_(plan.tree->MakeRow()) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, plan.stream->delimiter.value_or(','));
    csv_set_blk_size(&parser_, size_t{1} << 16);
  }
  CsvRecordReader(const CsvRecordReader&) = delete;
  CsvRecordReader& operator=(const CsvRecordReader&) = delete;
  ~CsvRecordReader() override { csv_free(&parser_); }

  absl::Status Read(const Message& message, RowSink sink) override {
    if (message.value.empty()) return absl::InvalidArgumentError("the record is empty");
    sink_ = &sink;
    status_ = absl::OkStatus();
    row_.place = 0;
    // No cell outgrows its record, so the views into `text_` stay valid.
    text_.reserve(message.value.size());
    StartRow();
    csv_parse(&parser_, message.value.data(), message.value.size(), OnCell, OnRow, this);
    csv_fini(&parser_, OnCell, OnRow, this);
    return status_;
  }

 private:
  static void OnCell(void* data, size_t size, void* reader) {
    constexpr size_t kMostCells = 100'000;
    auto& self = *static_cast<CsvRecordReader*>(reader);
    if (self.cells_.size() == kMostCells) return;
    const size_t start = self.text_.size();
    if (size > 0) self.text_.append(static_cast<const char*>(data), size);
    self.cells_.push_back(std::string_view(self.text_).substr(start));
  }

  static void OnRow(int /*terminator*/, void* reader) {
    auto& self = *static_cast<CsvRecordReader*>(reader);
    self.status_.Update(self.FinishRow());
    self.StartRow();
  }

  void StartRow() {
    cells_.clear();
    text_.clear();
  }

  absl::Status FinishRow() {
    if (Columns::IsBlank(cells_) || columns_.IsHeader(cells_)) return absl::OkStatus();
    if (row_.place == kMostEventsInRecord) return status_.ok() ? TooManyEvents() : status_;
    row_.Clear();
    absl::Status filled = columns_.Fill(cells_, row_);
    if (filled.ok()) (*sink_)(row_);
    ++row_.place;
    return filled;
  }

  std::vector<std::string_view> cells_;
  Columns columns_;
  Row row_;
  csv_parser parser_{};
  std::string text_;
  const RowSink* sink_ = nullptr;
  absl::Status status_;
};

}  // namespace

MadeReader MakeCsvReader(const ReaderPlan& plan) {
  if (plan.stream->columns.empty()) {
    return absl::InvalidArgumentError("CSV on a topic has no header: list its `columns`");
  }
  return std::make_unique<CsvRecordReader>(plan);
}

}  // namespace hindsight
