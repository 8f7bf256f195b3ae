#include "daemon/files/event_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr size_t kEventsPerBatch = 1024;  // Their rows stay in cache from prefetch to use.
constexpr size_t kBytesPerBatch = 256 << 10;

// Of the events that the record at `origin` has just added.
void RejectFutureEvents(auto& events, EventKind kind, Time last, const Origin& origin,
                        EventBatch& batch) {
  for (; !events.empty() && events.back().time > last; events.pop_back()) {
    const Time time = events.back().time;
    batch.rejects.push_back(
        {kind, RejectReason::kFutureTime, time, origin,
         fmt::format("its time, {}, is in the future; check its zone and `time_unit`",
                     FormatTime(time))});
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<EventReader>> EventReader::Open(const MonitorSettings& monitor,
                                                               const EventFile& file) {
  std::unique_ptr<EventReader> reader(new EventReader(monitor, file));
  for (const StreamChoice choice : file.streams) {
    const bool untimed = !choice.label_source && monitor.predictions.time.empty();
    reader->streams_.push_back({choice, untimed ? kTimeOfUntimedRows : kNever});
  }
  const std::string& encoding = SettingsOf(monitor, file.streams.front()).encoding;
  ASSIGN_OR_RETURN(reader->text_, TextFile::Open(file.path, encoding));
  ASSIGN_OR_RETURN(reader->records_, OpenJsonRecords(*reader->text_));
  if (reader->records_ == nullptr) {
    RETURN_IF_ERROR(reader->OpenTable());
    return reader;
  }
  for (Stream& stream : reader->streams_) {
    ASSIGN_OR_RETURN(stream.json, MakeDecoder(monitor, stream.choice, Format::kJson, nullptr));
  }
  return reader;
}

absl::Status EventReader::OpenTable() {
  const auto count_names = [&](CsvRow row) {
    size_t names = 0;
    for (const Stream& stream : streams_)
      names += CsvDecoder(monitor_, stream.choice, row).found_columns();
    return names;
  };
  table_ = FindTableHead(text_->text(), SettingsOf(monitor_, file_.streams.front()), count_names);
  records_ = OpenCsvRecords(*text_, table_);
  for (Stream& stream : streams_) {
    CsvDecoder& decoder = stream.csv.emplace(monitor_, stream.choice, CellsOf(table_.header));
    RETURN_IF_ERROR(CheckColumns(decoder));
    decoder.set_timestamp(stream.timestamp);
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
    for (Stream& stream : streams_) stream.csv->Study(row.cells);
  }
}

absl::Status EventReader::Decode(Stream& stream, const FileRecord& record, const Origin& origin,
                                 EventBatch& batch) {
  if (record.too_long) {
    batch.rejects.push_back(
        {.kind = stream.choice.label_source ? EventKind::kLabel : EventKind::kPrediction,
         .reason = RejectReason::kTooLarge,
         .origin = origin,
         .detail = fmt::format("the record is longer than {} MiB", kLargestRecord >> 20)});
    return absl::OkStatus();
  }
  if (stream.json) {
    if (!text_->IsUtf8(record.text)) {
      absl::Status error = text_->EncodingError(record.line);
      if (stream.json->ComparesForeignText({record.text})) return error;
      if (std::exchange(all_utf8_, false)) warnings_.emplace_back(error.message());
    }
    return stream.json->Decode(
        {.value = record.text, .timestamp = stream.timestamp, .origin = origin}, batch);
  }
  if (stream.csv->Decode(record.cells, origin, batch).ok()) return absl::OkStatus();
  StudyWholeTable();
  const absl::Status status = stream.csv->Decode(record.cells, origin, batch);
  return status.ok() ? status : text_->Error(record.line, ToStd(status.message()));
}

absl::StatusOr<bool> EventReader::Read(EventBatch& batch) {
  batch.Clear();
  FileRecord record;
  Origin origin{.name = InputName(file_.path)};
  while (batch.size() < kEventsPerBatch &&
         batch.text.size() + batch.features.size() * sizeof(FeatureValue) < kBytesPerBatch) {
    ASSIGN_OR_RETURN(const bool more, records_->Next(record));
    if (!more) break;
    origin.position = record.line;
    for (Stream& stream : streams_) RETURN_IF_ERROR(Decode(stream, record, origin, batch));
    RejectFutureEvents(batch.predictions, EventKind::kPrediction, last_time_, origin, batch);
    RejectFutureEvents(batch.labels, EventKind::kLabel, last_time_, origin, batch);
  }
  return batch.size() > 0;
}

void EventReader::RecordIds(std::vector<std::string>* ids) {
  for (Stream& stream : streams_)
    stream.json ? stream.json->RecordIds(ids) : stream.csv->RecordIds(ids);
}

}  // namespace hindsight
