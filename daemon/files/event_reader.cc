#include "daemon/files/event_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "daemon/files/json_records.h"
#include "lib/base/text.h"

namespace hindsight {

absl::StatusOr<std::unique_ptr<EventReader>> EventReader::Open(const MonitorSettings& monitor,
                                                               const EventFile& file) {
  std::unique_ptr<EventReader> reader(new EventReader(monitor, file));
  const std::string& encoding = SettingsOf(monitor, file.streams.front()).encoding;
  ASSIGN_OR_RETURN(reader->text_, TextFile::Open(file.path, encoding));
  ASSIGN_OR_RETURN(reader->records_, OpenJsonRecords(*reader->text_));
  if (reader->records_ == nullptr) {
    RETURN_IF_ERROR(reader->OpenTable());
    return reader;
  }
  ASSIGN_OR_RETURN(reader->chunk_, JsonChunk::Make(monitor, file));
  return reader;
}

absl::Status EventReader::OpenTable() {
  const auto count_names = [&](CsvRow row) {
    size_t names = 0;
    for (const StreamChoice stream : file_.streams)
      names += CsvDecoder(monitor_, stream, row).found_columns();
    return names;
  };
  table_ = FindTableHead(text_->text(), SettingsOf(monitor_, file_.streams.front()), count_names);
  records_ = OpenCsvRecords(*text_, table_);
  for (const StreamChoice stream : file_.streams) {
    CsvDecoder& decoder = tables_.emplace_back(monitor_, stream, CellsOf(table_.header));
    RETURN_IF_ERROR(CheckColumns(decoder));
    decoder.set_timestamp(StandInTime(monitor_, stream));
    for (const OwnedRow& row : table_.rows) decoder.Study(CellsOf(row));
  }
  table_.rows = {};
  return absl::OkStatus();
}

absl::Status EventReader::CheckColumns(const CsvDecoder& decoder) {
  constexpr size_t kColumnsShown = 30;
  for (const auto& [key, path, required] : decoder.missing_columns()) {
    const std::string problem = fmt::format("no column is named '{}', which `{}` maps", path, key);
    if (!required) {
      const bool by_default =
          (key == "model" && path == "model") || (key == "time" && path == "ts");
      if (!by_default) warnings_.push_back(fmt::format("{}: {}", InputName(file_.path), problem));
      continue;
    }
    // A file in another encoding has no column that we know: name that cause first.
    FileRecord first;
    RETURN_IF_ERROR(records_->Next(first).status());
    OwnedRow names(std::min(table_.header.size(), kColumnsShown));
    std::ranges::transform(std::span(table_.header).first(names.size()), names.begin(),
                           DisplayName);
    return text_->Error(std::max<int64_t>(table_.header_line, 1),
                        fmt::format("{}; the header has: {}", problem, fmt::join(names, ", ")));
  }
  return absl::OkStatus();
}

// A date such as 03/04/2026 may be settled only by a row far below.
void EventReader::StudyWholeTable() {
  std::error_code ignored;
  if (file_.path == kStandardInput || !std::filesystem::is_regular_file(file_.path, ignored))
    return;
  const auto text =
      TextFile::Open(file_.path, SettingsOf(monitor_, file_.streams.front()).encoding);
  if (!text.ok()) return;
  const std::unique_ptr<RecordReader> rows = OpenCsvRecords(**text, table_);
  for (FileRecord row; rows->Next(row).value_or(false);) {
    for (CsvDecoder& table : tables_) table.Study(row.cells);
  }
}

absl::Status EventReader::DecodeRow(CsvDecoder& decoder, CsvRow cells, const Origin& origin,
                                    EventBatch& batch) {
  if (decoder.Decode(cells, origin, batch).ok()) return absl::OkStatus();
  StudyWholeTable();
  const absl::Status status = decoder.Decode(cells, origin, batch);
  return status.ok() ? status : text_->Error(origin.position, ToStd(status.message()));
}

absl::StatusOr<bool> EventReader::ReadRows(EventBatch& batch) {
  FileRecord record;
  Origin origin{.name = InputName(file_.path)};
  while (batch.size() < kEventsPerBatch &&
         batch.text.size() + batch.features.size() * sizeof(FeatureValue) < kBytesPerBatch) {
    ASSIGN_OR_RETURN(const bool more, records_->Next(record));
    if (!more) break;
    origin.position = record.line;
    for (size_t stream = 0; stream < tables_.size(); ++stream) {
      if (record.too_long) {
        RejectLongRecord(file_.streams[stream], origin, batch);
      } else {
        RETURN_IF_ERROR(DecodeRow(tables_[stream], record.cells, origin, batch));
      }
    }
    RejectFutureEvents(last_time_, origin, batch);
  }
  return batch.size() > 0;
}

// A parser keeps room for the largest record it has met, so only one parser meets the large ones.
absl::Status EventReader::DecodeLarge(const FileRecord& record, EventBatch& batch) {
  chunk_->RejectTimesAfter(last_time_);
  chunk_->Add(record);
  return chunk_->Decode(batch);
}

absl::StatusOr<bool> EventReader::TakeJson(JsonChunk& chunk, EventBatch& batch) {
  chunk.RejectTimesAfter(last_time_);
  for (FileRecord record; !chunk.full();) {
    ASSIGN_OR_RETURN(const bool more, records_->Next(record));
    if (!more) break;
    if (!text_->IsUtf8(record.text)) {
      absl::Status error = text_->EncodingError(record.line);
      if (chunk.ComparesForeignText(record.text)) return error;
      if (std::exchange(all_utf8_, false)) warnings_.emplace_back(error.message());
    }
    if (record.text.size() > kBytesPerBatch) {
      RETURN_IF_ERROR(chunk.Decode(batch));
      RETURN_IF_ERROR(DecodeLarge(record, batch));
      return true;
    }
    chunk.Add(record);
  }
  return !chunk.empty();
}

absl::StatusOr<bool> EventReader::Take(std::optional<JsonChunk>& chunk, EventBatch& batch) {
  batch.Clear();
  if (!tables_.empty()) return ReadRows(batch);
  if (!chunk) {
    ASSIGN_OR_RETURN(chunk, JsonChunk::Make(monitor_, file_));
  }
  return TakeJson(*chunk, batch);
}

absl::StatusOr<bool> EventReader::Read(EventBatch& batch) {
  do {
    ASSIGN_OR_RETURN(const bool more, Take(chunk_, batch));
    if (!more) return false;
    if (chunk_) RETURN_IF_ERROR(chunk_->Decode(batch));
  } while (batch.size() == 0);  // A filter may pass over a whole chunk.
  return true;
}

void EventReader::RecordIds(std::vector<std::string>* ids) {
  if (chunk_) chunk_->RecordIds(ids);
  for (CsvDecoder& table : tables_) table.RecordIds(ids);
}

}  // namespace hindsight
