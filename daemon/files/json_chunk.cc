#include "daemon/files/json_chunk.h"

#include <algorithm>

namespace hindsight {

absl::StatusOr<JsonChunk> JsonChunk::Make(const MonitorSettings& monitor, const EventFile& file) {
  JsonChunk chunk;
  const size_t event_bytes = (1 + monitor.features.size()) * sizeof(FeatureValue);
  chunk.most_records_ = std::min(kEventsPerBatch, kBytesPerBatch / event_bytes + 1);
  for (const StreamChoice choice : file.streams) {
    ASSIGN_OR_RETURN(auto decoder, MakeDecoder(monitor, choice, Format::kJson, nullptr));
    const Message message{.timestamp = StandInTime(monitor, choice),
                          .origin = {.name = InputName(file.path)}};
    chunk.streams_.push_back({choice, message, std::move(decoder)});
  }
  return chunk;
}

void JsonChunk::Add(const FileRecord& record) {
  lines_.push_back({record.line, record.text.size(), record.too_long});
  text_.append(record.text);
}

absl::Status JsonChunk::Decode(EventBatch& batch) {
  const char* text = text_.data();
  for (const Line& line : lines_) {
    for (auto& [choice, message, decoder] : streams_) {
      message.value = {text, line.size};
      message.origin.position = line.number;
      if (line.too_long) {
        RejectLongRecord(choice, message.origin, batch);
      } else {
        RETURN_IF_ERROR(decoder->Decode(message, batch));
      }
    }
    RejectFutureEvents(last_time_, streams_.front().message.origin, batch);
    text += line.size;
  }
  text_.clear();
  lines_.clear();
  return absl::OkStatus();
}

bool JsonChunk::ComparesForeignText(std::string_view record) {
  return std::ranges::any_of(
      streams_, [&](Stream& stream) { return stream.decoder->ComparesForeignText({record}); });
}

void JsonChunk::RecordIds(std::vector<std::string>* ids) {
  for (Stream& stream : streams_) stream.decoder->RecordIds(ids);
}

}  // namespace hindsight
