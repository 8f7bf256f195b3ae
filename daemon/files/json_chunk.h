// A run of a file's JSON records, copied out so that one thread can decode them while another reads
// on. Each thread has a chunk of its own, with its own decoders.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/files/event_file.h"
#include "daemon/files/records.h"

namespace hindsight {

class JsonChunk {
 public:
  // `monitor` and `file` outlive the chunk and its batches.
  static absl::StatusOr<JsonChunk> Make(const MonitorSettings& monitor, const EventFile& file);

  void Add(const FileRecord& record);
  bool full() const { return lines_.size() >= most_records_ || text_.size() >= kBytesPerBatch; }
  bool empty() const { return lines_.empty(); }

  // Adds the records' events to the batch, and empties the chunk.
  absl::Status Decode(EventBatch& batch);

  void RejectTimesAfter(Time last) { last_time_ = last; }
  bool ComparesForeignText(std::string_view record);
  void RecordIds(std::vector<std::string>* ids);

 private:
  struct Stream {
    StreamChoice choice;
    Message message;  // Only its value and line change.
    std::unique_ptr<Decoder> decoder;
  };
  struct Line {
    int64_t number = 0;
    size_t size = 0;
    bool too_long = false;
  };

  std::vector<Stream> streams_;
  size_t most_records_ = 0;
  Time last_time_ = kForever;
  std::string text_;
  std::vector<Line> lines_;
};

}  // namespace hindsight
