#include "daemon/kafka/log_reader.h"

namespace hindsight {

KafkaSettings LogReader::Prompt(KafkaSettings settings) {
  settings.properties["fetch.min.bytes"] = "1";
  return settings;
}

LogReader::LogReader(KafkaSettings settings, TopicPartition first, std::vector<int64_t> offsets,
                     size_t buffer_bytes)
    : settings_(std::move(settings)),
      first_(std::move(first)),
      buffer_bytes_(buffer_bytes),
      next_(std::move(offsets)) {}

absl::Status LogReader::Poll(Duration wait, const Take& take, const AtEnd& at_end) {
  if (consumer_ == nullptr) {
    Positions positions;
    for (int32_t partition = first_.partition; const int64_t offset : next_)
      positions[{first_.topic, partition++}] = offset;
    ASSIGN_OR_RETURN(consumer_, Consumer::Open(settings_, positions, buffer_bytes_));
  }
  take_ = &take;
  at_end_ = &at_end;
  absl::Status status = consumer_->Poll(wait, *this);
  if (!status.ok()) consumer_.reset();
  return status;
}

absl::Status LogReader::OnRecord(size_t place, const KafkaRecord& record) {
  RETURN_IF_ERROR((*take_)(record.View(first_.topic)));
  next_[place] = record.offset() + 1;
  return absl::OkStatus();
}

void LogReader::OnEnd(size_t place, int64_t offset) {
  next_[place] = offset;
  if (*at_end_) (*at_end_)(place);
}

}  // namespace hindsight
