#include "daemon/kafka/lag_reporter.h"

#include <spdlog/spdlog.h>

namespace hindsight {
namespace {

rd_kafka_resp_err_t ErrorOfAnswer(rd_kafka_event_t* event) {
  if (const rd_kafka_resp_err_t error = rd_kafka_event_error(event)) return error;
  size_t count = 0;
  const rd_kafka_group_result_t** groups = rd_kafka_AlterConsumerGroupOffsets_result_groups(
      rd_kafka_event_AlterConsumerGroupOffsets_result(event), &count);
  if (count == 0) return RD_KAFKA_RESP_ERR__BAD_MSG;
  if (const auto* error = rd_kafka_group_result_error(groups[0])) return rd_kafka_error_code(error);
  const auto* partitions = rd_kafka_group_result_partitions(groups[0]);
  return partitions->cnt > 0 ? partitions->elems[0].err : RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

absl::StatusOr<LagReporter> LagReporter::Open(const KafkaSettings& settings) {
  LagReporter reporter;
  reporter.group_ = settings.group;
  ASSIGN_OR_RETURN(reporter.client_, Client::Open(settings, {}));
  reporter.answers_.reset(rd_kafka_queue_new(reporter.client_->handle()));
  return reporter;
}

void LagReporter::Report(const Positions& positions) {
  client_->Poll();
  TakeAnswer();
  if (refused_ || awaits_answer_ || positions.empty() || positions == sent_) return;
  const PartitionList list = PartitionListOf(positions);
  // An admin request, because a client cannot close while an ordinary commit awaits its
  // coordinator.
  const Owned<rd_kafka_AlterConsumerGroupOffsets_t, rd_kafka_AlterConsumerGroupOffsets_destroy>
      change(rd_kafka_AlterConsumerGroupOffsets_new(group_.c_str(), list.get()));
  rd_kafka_AlterConsumerGroupOffsets_t* changes = change.get();
  rd_kafka_AlterConsumerGroupOffsets(client_->handle(), &changes, 1, nullptr, answers_.get());
  sent_ = positions;
  awaits_answer_ = true;
}

void LagReporter::TakeAnswer() {
  const EventHandle answer(rd_kafka_queue_poll(answers_.get(), 0));
  if (answer == nullptr) return;
  awaits_answer_ = false;
  const rd_kafka_resp_err_t error = ErrorOfAnswer(answer.get());
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  sent_.clear();
  // The second means that the group has members, and so is someone else's.
  refused_ = error == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
             error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID;
  if (refused_) {
    spdlog::info("lag tools will not show the daemon, as it may not use the group '{}': {}", group_,
                 rd_kafka_err2str(error));
  }
}

}  // namespace hindsight
