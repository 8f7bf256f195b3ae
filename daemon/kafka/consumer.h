// Reads a fixed set of partitions from given offsets. It joins no group, so it needs only Read on
// the topics. To read something else, or after a failure, open another.
#pragma once

#include <memory>
#include <vector>

#include "daemon/kafka/client.h"
#include "daemon/kafka/position.h"
#include "lib/decode/decoder.h"

namespace hindsight {

// A committed record, valid during the call that it is passed to.
class KafkaRecord {
 public:
  explicit KafkaRecord(const rd_kafka_message_t& raw) : raw_(raw) {}

  int64_t offset() const { return raw_.offset; }
  // Without headers. `topic` becomes the name of its origin.
  Message View(std::string_view topic) const;
  void CollectHeaders(std::vector<Header>& headers) const;

 private:
  const rd_kafka_message_t& raw_;
};

// `place` is that of the partition among the positions given to Consumer::Open.
class RecordHandler {
 public:
  virtual ~RecordHandler() = default;
  virtual absl::Status OnRecord(size_t place, const KafkaRecord& record) = 0;
  // Nothing is left to read before `offset`. Transaction markers, aborted records and compaction
  // leave offsets that no record has, so only this can tell that a partition was read to its end.
  virtual void OnEnd(size_t place, int64_t offset) = 0;
};

class Consumer {
 public:
  // Records that were fetched and not yet handled take about `buffer_bytes` at most.
  static absl::StatusOr<std::unique_ptr<Consumer>> Open(const KafkaSettings& settings,
                                                        const Positions& positions,
                                                        size_t buffer_bytes);
  // Whether Open will take these settings.
  static absl::Status Check(const KafkaSettings& settings, size_t buffer_bytes);
  ~Consumer();

  // Hands over all that has been fetched, waiting up to `wait` if there is nothing. Stops at the
  // first failure: the handler's, OutOfRange for an offset that Kafka does not hold, or another.
  absl::Status Poll(Duration wait, RecordHandler& handler);

 private:
  struct Topic {
    TopicHandle handle;
    std::vector<size_t> places;  // By partition.
  };

  absl::Status Start(const TopicPartition& where, int64_t offset);
  absl::Status Dispatch(const rd_kafka_message_t& message, RecordHandler& handler);
  void WakeFetchers();

  std::unique_ptr<Client> client_;
  QueueHandle queue_;
  std::vector<Topic> topics_;
  std::vector<std::pair<rd_kafka_topic_t*, int32_t>> started_;  // By place.
  size_t full_queue_bytes_ = 0;
  size_t handled_bytes_ = 0;  // In this poll, with the library's own for each record.
};

}  // namespace hindsight
