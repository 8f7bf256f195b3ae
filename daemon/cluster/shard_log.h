// Writes one shard's rows and named values to Kafka, where they outlast any instance's disk.
//
// Invariant: a shard has one writer. Opening its log fences the last one, whose open transaction is
// aborted and whose later commits fail, however long it slept. No count relies on the group.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "daemon/kafka/log_writer.h"
#include "lib/base/bytes.h"
#include "lib/engine/store.h"

namespace hindsight {

// The offsets that follow a commit.
struct LogEnds {
  static constexpr std::string_view kName = "k/log-ends";

  int64_t rows = 0;
  int64_t state = 0;

  static void Members(auto& self, auto& archive) { archive(self.rows, self.state); }
};

class ShardLog {
 public:
  static absl::StatusOr<std::unique_ptr<ShardLog>> Open(const KafkaSettings& kafka, size_t shard,
                                                        size_t buffer_bytes);

  // Rows wait in memory for CommitRows. A record of the rows topic is keys and records by turns.
  void AddRow(const RowKey& key, std::string_view record);
  size_t waiting_bytes() const { return waiting_bytes_; }

  // Each also commits whatever else was written with `writer()`. `parts` are as SplitIntoParts
  // gives.
  absl::Status CommitValues(std::span<const Change> parts);
  absl::Status CommitRows(std::span<const Change> parts);

  // By a commit, which fails if another has opened the log since.
  absl::Status ProveOwner();

  // As they stood at the opening, or after this writer's last commit.
  LogEnds ends() const { return {last_row_offset_ + 1, last_state_offset_ + 1}; }
  const TopicPartition& rows() const { return rows_; }
  const TopicPartition& state() const { return state_; }
  LogWriter& writer() { return writer_; }

 private:
  void EndPack();

  TopicPartition rows_;
  TopicPartition state_;
  int64_t last_row_offset_ = -1;
  int64_t last_state_offset_ = -1;
  LogWriter writer_;
  ByteWriter pack_;
  std::vector<std::string> packs_;
  size_t waiting_bytes_ = 0;
};

}  // namespace hindsight
