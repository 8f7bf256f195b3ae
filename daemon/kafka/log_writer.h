// Writes to chosen partitions, in transactions. After any failure, open another.
#pragma once

#include <memory>
#include <string>

#include "daemon/kafka/client.h"
#include "daemon/kafka/position.h"

namespace hindsight {

inline constexpr size_t kLargestLogRecord = 8 << 20;

class LogWriter {
 public:
  struct Options {
    // Opening fences every earlier writer of this id, and aborts what it had not committed. With
    // none there are no transactions, and Commit only waits for the brokers.
    std::string transactional_id;
    std::vector<std::string> topics;
    Duration longest_transaction = kMinute;
    size_t buffer_bytes = 4 << 20;
  };

  static absl::StatusOr<LogWriter> Open(const KafkaSettings& settings, const Options& options);

  // Queues a copy, waiting for room. An empty value is a tombstone. `offset`, which must outlive
  // the writer, has the record's once Flush or Commit has succeeded.
  absl::Status Write(const TopicPartition& where, std::string_view key, std::string_view value,
                     int64_t* offset = nullptr);
  absl::Status Flush();
  absl::Status Commit();
  // Spares readers the wait for an open transaction to time out.
  void Abort();

  Client& client() { return *client_; }

 private:
  absl::Status Explain(rd_kafka_error_t* error);

  std::unique_ptr<Client> client_;
  std::vector<TopicHandle> topics_;
  std::string transactional_id_;
  bool in_transaction_ = false;
  size_t buffer_bytes_ = 0;
  size_t queued_bytes_ = 0;
};

}  // namespace hindsight
