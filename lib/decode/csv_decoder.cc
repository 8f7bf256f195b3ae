#include "lib/decode/csv_decoder.h"

#include <fmt/format.h>

#include <utility>

#include "lib/base/text.h"
#include "lib/decode/columns.h"
#include "lib/decode/mapping.h"
#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"

namespace hindsight {

struct CsvDecoder::Table {
  Table(std::unique_ptr<Mapping> made, CsvRow header)
      : mapping(std::move(made)),
        columns(mapping->tree(), header),
        row(mapping->tree().MakeRow()) {}

  void StudyNumber(std::string_view text) {
    Notation& notation = mapping->notation();
    if (!notation.decimal_mark) notation.decimal_mark = DecimalMarkShownBy(text);
  }

  void StudyTime(std::string_view text) {
    Notation& notation = mapping->notation();
    if (notation.date_order == DateOrder::kUnstated) notation.date_order = DateOrderShownBy(text);
    if (notation.counts_may_be_dates && ReadTime(text, notation.date_order).value) {
      notation.counts_may_be_dates = LooksLikeExcelDays(text) || ReadCompactDate(text);
    }
  }

  void StudyRow() {
    for (const MappedField& field : telling_fields) {
      const Value& value = row[field.slot];
      if (value.absent()) continue;
      field.role == MappedField::Role::kTime ? StudyTime(value.text) : StudyNumber(value.text);
    }
  }

  std::unique_ptr<Mapping> mapping;
  Columns columns;
  Row row;
  std::vector<MappedField> telling_fields;  // Those that can show the table's notation.
  std::vector<MissingColumn> missing;
  Time timestamp = kNever;
};

CsvDecoder::CsvDecoder(const MonitorSettings& monitor, StreamChoice stream, CsvRow header,
                       std::optional<char> decimal_mark)
    : table_(std::make_unique<Table>(MakeMapping(monitor, stream), header)) {
  Notation& notation = table_->mapping->notation();
  if (!notation.decimal_mark) notation.decimal_mark = decimal_mark;
  notation.untyped = true;
  notation.counts_may_be_dates = notation.time_unit == TimeUnit::kByMagnitude;
  for (const MappedField& field : table_->mapping->fields()) {
    if (!table_->columns.Has(field.slot)) {
      table_->missing.push_back(
          {field.key, table_->mapping->tree().paths()[field.slot], field.required});
    } else if (field.role != MappedField::Role::kText) {
      table_->telling_fields.push_back(field);
    }
  }
}

CsvDecoder::CsvDecoder(CsvDecoder&& other) noexcept = default;
CsvDecoder& CsvDecoder::operator=(CsvDecoder&& other) noexcept = default;
CsvDecoder::~CsvDecoder() = default;

size_t CsvDecoder::found_columns() const { return table_->columns.found(); }
const std::vector<MissingColumn>& CsvDecoder::missing_columns() const { return table_->missing; }
bool CsvDecoder::IsHeader(CsvRow row) const { return table_->columns.IsHeader(row); }
void CsvDecoder::set_timestamp(Time timestamp) { table_->timestamp = timestamp; }
void CsvDecoder::RecordIds(std::vector<std::string>* ids) { table_->mapping->RecordIds(ids); }

void CsvDecoder::Study(CsvRow row) {
  if (!IsHeader(row) && table_->columns.Fill(row, table_->row).ok()) table_->StudyRow();
}

absl::Status CsvDecoder::Decode(CsvRow row, const Origin& origin, EventBatch& batch) {
  Mapping& mapping = *table_->mapping;
  if (const std::string& name = table_->columns.repeated_name(); !name.empty()) {
    return absl::FailedPreconditionError(
        fmt::format("several columns are named `{}`; rename all but one", name));
  }
  if (Columns::IsBlank(row) || IsHeader(row)) return absl::OkStatus();
  if (const absl::Status filled = table_->columns.Fill(row, table_->row); !filled.ok()) {
    mapping.Refuse(RejectReason::kMalformed, std::string(filled.message()), origin, kNever, batch);
    return absl::OkStatus();
  }
  table_->StudyRow();
  return mapping.MapUnlessAmbiguous(table_->row, origin, table_->timestamp, batch);
}

}  // namespace hindsight
