// Follows the committed records of some partitions of one topic. Not thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/kafka/consumer.h"

namespace hindsight {

class LogReader : private RecordHandler {
 public:
  static constexpr int64_t kFromBeginning = RD_KAFKA_OFFSET_BEGINNING;

  // A record's origin gives its partition and offset.
  using Take = std::function<absl::Status(const Message& record)>;
  // Kafka held no more of that partition when asked, so no transaction of one writer is half read.
  using AtEnd = std::function<void(size_t place)>;

  // Settings with which a lone record is passed on at once, not held back for others to join it.
  static KafkaSettings Prompt(KafkaSettings settings);

  // It reads one partition for each of `offsets`, from `first` on. Does not connect.
  LogReader(KafkaSettings settings, TopicPartition first, std::vector<int64_t> offsets,
            size_t buffer_bytes);

  // As Consumer::Poll. After a failure, the next call connects anew and goes on where it stopped.
  absl::Status Poll(Duration wait, const Take& take, const AtEnd& at_end = {});

  // `place` is among `offsets`.
  int64_t next(size_t place = 0) const { return next_[place]; }

 private:
  absl::Status OnRecord(size_t place, const KafkaRecord& record) override;
  void OnEnd(size_t place, int64_t offset) override;

  KafkaSettings settings_;
  TopicPartition first_;
  size_t buffer_bytes_;
  std::vector<int64_t> next_;
  std::unique_ptr<Consumer> consumer_;
  const Take* take_ = nullptr;
  const AtEnd* at_end_ = nullptr;
};

}  // namespace hindsight
