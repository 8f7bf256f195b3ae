#include "daemon/cluster/shard_log.h"

#include <utility>

#include "daemon/cluster/topics.h"

namespace hindsight {
namespace {

constexpr size_t kRowPackBytes = 64 << 10;

}  // namespace

absl::StatusOr<std::unique_ptr<ShardLog>> ShardLog::Open(const KafkaSettings& kafka, size_t shard,
                                                         size_t buffer_bytes) {
  const ClusterNames names(kafka);
  auto log = std::make_unique<ShardLog>();
  log->rows_ = {names.rows, static_cast<int32_t>(shard)};
  log->state_ = {names.state, static_cast<int32_t>(shard)};
  ASSIGN_OR_RETURN(log->writer_,
                   LogWriter::Open(kafka, {.transactional_id = names.ShardWriter(shard),
                                           .topics = {names.events, names.rows, names.state},
                                           .buffer_bytes = buffer_bytes}));
  // Whatever earlier writers committed lies before these two records.
  RETURN_IF_ERROR(log->writer_.Write(log->rows_, "", "", &log->last_row_offset_));
  RETURN_IF_ERROR(log->ProveOwner());
  return log;
}

absl::Status ShardLog::ProveOwner() { return CommitValues({{Change{"k/opened", "1"}}}); }

void ShardLog::AddRow(const RowKey& key, std::string_view record) {
  pack_(key, record);
  waiting_bytes_ += sizeof key + 1 + record.size();
  if (pack_.bytes().size() >= kRowPackBytes) EndPack();
}

void ShardLog::EndPack() {
  if (!pack_.bytes().empty()) packs_.emplace_back(pack_.bytes());
  pack_.Clear();
}

absl::Status ShardLog::CommitValues(std::span<const Change> parts) {
  for (const auto& [name, value] : parts) {
    const std::string_view bytes = value ? std::string_view(*value) : std::string_view();
    RETURN_IF_ERROR(writer_.Write(state_, name, bytes, &last_state_offset_));
  }
  return writer_.Commit();
}

absl::Status ShardLog::CommitRows(std::span<const Change> parts) {
  EndPack();
  waiting_bytes_ = 0;
  for (std::string& pack : std::exchange(packs_, {}))
    RETURN_IF_ERROR(writer_.Write(rows_, "", std::exchange(pack, {}), &last_row_offset_));
  return CommitValues(parts);
}

}  // namespace hindsight
