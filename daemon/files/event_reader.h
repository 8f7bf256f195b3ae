// One file's events, batch by batch. Bad rows become rejects; only a file that is damaged, or that
// can be read in two ways, is an error.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/files/csv_records.h"
#include "daemon/files/event_file.h"
#include "daemon/files/json_chunk.h"
#include "daemon/files/records.h"
#include "lib/decode/csv_decoder.h"

namespace hindsight {

class EventReader {
 public:
  // `monitor` and `file` outlive the reader and its batches.
  static absl::StatusOr<std::unique_ptr<EventReader>> Open(const MonitorSettings& monitor,
                                                           const EventFile& file);

  // Refills the batch. False, with the batch empty, at the end of the file.
  absl::StatusOr<bool> Read(EventBatch& batch);
  // The part of Read that must go in order. Rows of CSV join the batch, since each may settle how
  // the next is read. JSON goes into the chunk, made if need be, for the caller to decode.
  absl::StatusOr<bool> Take(std::optional<JsonChunk>& chunk, EventBatch& batch);

  // As RecordReader::SkipToTail.
  bool SkipToTail() { return records_->SkipToTail(); }
  // The engine would reject such events too, but could not tell their file and line.
  void RejectTimesAfter(Time last) { last_time_ = last; }
  // As Decoder::RecordIds. Not to be used with RejectTimesAfter.
  void RecordIds(std::vector<std::string>* ids);
  int64_t bytes_read() const { return text_->bytes_read(); }
  // Of mapped columns that the file can do without, and of JSON that is not UTF-8, whose bytes are
  // kept as they are.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  EventReader(const MonitorSettings& monitor, const EventFile& file)
      : monitor_(monitor), file_(file) {}

  absl::Status OpenTable();
  absl::Status CheckColumns(const CsvDecoder& decoder);
  absl::StatusOr<bool> TakeJson(JsonChunk& chunk, EventBatch& batch);
  absl::Status DecodeLarge(const FileRecord& record, EventBatch& batch);
  absl::StatusOr<bool> ReadRows(EventBatch& batch);
  absl::Status DecodeRow(CsvDecoder& decoder, CsvRow cells, const Origin& origin,
                         EventBatch& batch);
  void StudyWholeTable();

  const MonitorSettings& monitor_;
  const EventFile& file_;
  std::unique_ptr<TextFile> text_;
  std::unique_ptr<RecordReader> records_;
  TableHead table_;
  std::vector<CsvDecoder> tables_;  // By stream, in a file of CSV.
  std::optional<JsonChunk> chunk_;  // In a file of JSON.
  std::vector<std::string> warnings_;
  Time last_time_ = kForever;
  bool all_utf8_ = true;
};

}  // namespace hindsight
