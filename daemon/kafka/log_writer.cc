#include "daemon/kafka/log_writer.h"

#include <fmt/format.h>

namespace hindsight {
namespace {

constexpr int kCommitTimeoutMs = 30'000;
constexpr size_t kBytesPerWrittenRecord = 400;  // The library's own.

ClientOptions WriterOptions(const LogWriter::Options& options) {
  ClientOptions client{.type = RD_KAFKA_PRODUCER,
                       .defaults = {{"linger.ms", "20"}},
                       .fixed = {{"allow.auto.create.topics", "false"},
                                 {"delivery.report.only.error", "false"},  // Reports give offsets.
                                 {"enable.idempotence", "true"},
                                 {"message.max.bytes", fmt::to_string(kLargestLogRecord)},
                                 {"message.timeout.ms", fmt::to_string(kCommitTimeoutMs)}}};
  if (options.transactional_id.empty()) return client;
  client.fixed["transactional.id"] = options.transactional_id;
  client.defaults["transaction.timeout.ms"] = fmt::to_string(options.longest_transaction.count());
  return client;
}

}  // namespace

absl::StatusOr<LogWriter> LogWriter::Open(const KafkaSettings& settings, const Options& options) {
  LogWriter writer;
  writer.buffer_bytes_ = std::min(options.buffer_bytes, kLargestLogRecord);
  writer.transactional_id_ = options.transactional_id;
  ASSIGN_OR_RETURN(writer.client_, Client::Open(settings, WriterOptions(options)));
  for (const std::string& topic : options.topics) {
    ASSIGN_OR_RETURN(writer.topics_.emplace_back(), writer.client_->OpenTopic(topic));
  }
  RETURN_IF_ERROR(writer.client_->FetchMetadata().status());
  if (options.transactional_id.empty()) return writer;
  RETURN_IF_ERROR(
      writer.Explain(rd_kafka_init_transactions(writer.client_->handle(), kCommitTimeoutMs)));
  return writer;
}

absl::Status LogWriter::Write(const TopicPartition& where, std::string_view key,
                              std::string_view value, int64_t* offset) {
  if (!transactional_id_.empty() && !std::exchange(in_transaction_, true))
    RETURN_IF_ERROR(Explain(rd_kafka_begin_transaction(client_->handle())));
  const auto bytes = [](std::string_view text) {
    return text.empty() ? nullptr : const_cast<char*>(text.data());
  };
  if (const rd_kafka_resp_err_t error = rd_kafka_producev(
          client_->handle(), RD_KAFKA_V_TOPIC(where.topic.c_str()),
          RD_KAFKA_V_PARTITION(where.partition), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
          RD_KAFKA_V_KEY(bytes(key), key.size()), RD_KAFKA_V_VALUE(bytes(value), value.size()),
          RD_KAFKA_V_OPAQUE(offset), RD_KAFKA_V_END)) {
    return TopicError(where.topic, error);
  }
  queued_bytes_ += key.size() + value.size() + kBytesPerWrittenRecord;
  return queued_bytes_ < buffer_bytes_ ? absl::OkStatus() : Flush();
}

absl::Status LogWriter::Flush() {
  queued_bytes_ = 0;
  if (const auto error = rd_kafka_flush(client_->handle(), kCommitTimeoutMs))
    return client_->Unreachable(error);
  return client_->deliveries().last_failure;
}

absl::Status LogWriter::Commit() {
  queued_bytes_ = 0;
  if (!std::exchange(in_transaction_, false)) return Flush();
  return Explain(rd_kafka_commit_transaction(client_->handle(), kCommitTimeoutMs));
}

void LogWriter::Abort() {
  if (std::exchange(in_transaction_, false))
    std::ignore = Explain(rd_kafka_abort_transaction(client_->handle(), kCommitTimeoutMs));
}

absl::Status LogWriter::Explain(rd_kafka_error_t* error) {
  if (error == nullptr) return absl::OkStatus();
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> owned(error);
  switch (rd_kafka_error_code(error)) {
    case RD_KAFKA_RESP_ERR__FENCED:
      return absl::AbortedError(
          fmt::format("another writer has taken over '{}'", transactional_id_));
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
      return absl::PermissionDeniedError(fmt::format(
          "Kafka denies the transactional id '{}': check this user's ACLs", transactional_id_));
    default:
      return absl::UnavailableError(
          fmt::format("transaction of '{}': {}", transactional_id_, rd_kafka_error_string(error)));
  }
}

}  // namespace hindsight
