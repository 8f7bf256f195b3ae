#include "daemon/cluster/restore.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/cluster/failures.h"
#include "daemon/cluster/row_retention.h"
#include "daemon/cluster/value_buffer.h"
#include "daemon/host/clocks.h"
#include "daemon/kafka/log_reader.h"
#include "daemon/serve/named_value.h"

namespace hindsight {
namespace {

constexpr Duration kTellRestoreEvery = 10 * kSecond;

class Restorer {
 public:
  Restorer(const KafkaSettings& kafka, Store& local, const MemoryBudget& budget,
           RestoreProgress& progress, std::stop_token stop)
      : kafka_(kafka),
        local_(local),
        budget_(budget),
        progress_(progress),
        stop_(std::move(stop)) {}

  absl::Status Run(const ShardLog& log);

 private:
  // Moves `next` up to `end`, and calls `after_poll` as it goes.
  absl::Status Read(const TopicPartition& where, int64_t& next, int64_t end,
                    const LogReader::Take& take, const std::function<void()>& after_poll);
  absl::Status TakeRows(const Message& record);
  absl::Status Save();

  const KafkaSettings& kafka_;
  Store& local_;
  const MemoryBudget& budget_;
  RestoreProgress& progress_;
  std::stop_token stop_;
  LogEnds reached_;
  ValueBuffer values_;
};

absl::Status Restorer::Run(const ShardLog& log) {
  const LogEnds ends = log.ends();
  ASSIGN_OR_RETURN(reached_, LoadNamed<LogEnds>(*local_.saved()));
  if (reached_.state >= ends.state) return LostRecordsError(log.state());
  // Compaction may have moved the start of the state topic.
  if (reached_.state == 0) reached_.state = LogReader::kFromBeginning;
  const auto take_value = [this](const Message& record) {
    values_.Add(std::string(record.key), record.value);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Read(log.state(), reached_.state, ends.state, take_value, [] {}));
  RETURN_IF_ERROR(Save());

  ASSIGN_OR_RETURN(const RowRetention retention, LoadNamed<RowRetention>(*local_.saved()));
  if (std::max(reached_.rows, retention.written_to) >= ends.rows)
    return LostRecordsError(log.rows());
  reached_.rows = std::max(reached_.rows, retention.needed_from);
  auto note_progress = [&, told = TickNow()]() mutable {
    progress_.done = static_cast<double>(reached_.rows - retention.needed_from) /
                     static_cast<double>(ends.rows - retention.needed_from + 1);
    if (Since(told) < kTellRestoreEvery) return;
    told = TickNow();
    spdlog::info("shard {}: rebuilding from Kafka, {:.0f}% done", log.rows().partition,
                 100 * progress_.done);
  };
  const auto take_rows = [this](const Message& record) { return TakeRows(record); };
  RETURN_IF_ERROR(Read(log.rows(), reached_.rows, ends.rows, take_rows, note_progress));
  return Save();
}

absl::Status Restorer::Read(const TopicPartition& where, int64_t& next, int64_t end,
                            const LogReader::Take& take, const std::function<void()>& after_poll) {
  LogReader reader(LogReader::Prompt(kafka_), where, {next}, budget_.kafka_buffers);
  while (next < end) {
    if (stop_.stop_requested()) return absl::AbortedError("stopped");
    // What lies past the end is a later writer's, and this one will find that it was fenced.
    RETURN_IF_ERROR(reader.Poll(Duration(100), [&](const Message& record) {
      return record.origin.position < end ? take(record) : absl::OkStatus();
    }));
    next = std::min(reader.next(), end);
    after_poll();
    if (budget_.Full(local_.unsaved_bytes() + values_.bytes())) RETURN_IF_ERROR(Save());
  }
  return absl::OkStatus();
}

absl::Status Restorer::TakeRows(const Message& record) {
  ByteReader reader(record.value);
  int64_t rows = 0;
  for (; !reader.done(); ++rows) {
    RowKey key;
    std::string_view row;
    reader(key, row);
    if (!reader.ok())
      return absl::DataLossError(fmt::format("the topic '{}' is damaged", record.origin.name));
    local_.Put(key, row);
  }
  progress_.rows += rows;
  return absl::OkStatus();
}

absl::Status Restorer::Save() {
  std::vector<Change> changes = values_.Take();
  changes.push_back(ChangeOf(reached_));
  return CommitLocally(local_, std::move(changes));
}

}  // namespace

absl::Status RestoreShard(const KafkaSettings& kafka, const ShardLog& log, Store& local,
                          const MemoryBudget& budget, RestoreProgress& progress,
                          const std::stop_token& stop) {
  progress.rows = 0;
  RETURN_IF_ERROR(Restorer(kafka, local, budget, progress, stop).Run(log));
  progress.done = 1;
  return absl::OkStatus();
}

}  // namespace hindsight
