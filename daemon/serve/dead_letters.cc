#include "daemon/serve/dead_letters.h"

#include <spdlog/spdlog.h>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr size_t kDeadLetterBufferBytes = 4 << 20;

}  // namespace

absl::StatusOr<DeadLetters> DeadLetters::Open(const KafkaSettings& settings) {
  DeadLetters letters;
  letters.topic_ = settings.dead_letter_topic;
  ASSIGN_OR_RETURN(letters.producer_, Producer::Open(settings, kDeadLetterBufferBytes));
  return letters;
}

void DeadLetters::Send(const Message& record, std::string_view monitor, RejectReason reason,
                       std::string_view detail) {
  const std::string partition = std::to_string(record.origin.partition);
  const std::string offset = std::to_string(record.origin.position);
  std::vector<Header> headers(record.headers.begin(), record.headers.end());
  headers.insert(headers.end(), {{"hindsight.monitor", monitor},
                                 {"hindsight.reason", Name(reason)},
                                 {"hindsight.detail", detail},
                                 {"hindsight.topic", record.origin.name},
                                 {"hindsight.partition", partition},
                                 {"hindsight.offset", offset}});
  // It takes the present time: with the record's own, retention might drop it at once.
  absl::Status status = Offer({.value = record.value, .key = record.key, .headers = headers});
  if (!status.ok() && !absl::IsResourceExhausted(status)) {
    // Too large for a letter, most likely. Its own headers still say where the record is.
    headers.erase(headers.begin(), headers.begin() + std::ssize(record.headers));
    status = Offer({.headers = headers});
  }
  if (status.ok()) return;
  ++refused_;
  if (refused_ == 1) spdlog::warn("a dead letter was dropped: {}", ToStd(status.message()));
}

absl::Status DeadLetters::Offer(const Message& letter) {
  absl::Status status = producer_.Offer(topic_, letter);
  if (!absl::IsResourceExhausted(status) || !patient()) return status;
  Flush();
  return producer_.Offer(topic_, letter);
}

void DeadLetters::Flush() {
  if (!patient()) return;
  const absl::Status status = producer_.Flush(Duration(kRequestTimeoutMs));
  if (status.ok()) return;
  gave_up_ = TickNow();
  spdlog::warn("dead letters are not reaching the topic '{}': {}", topic_, ToStd(status.message()));
}

DeadLetters::Counts DeadLetters::counts() {
  const Client::Deliveries& deliveries = producer_.deliveries();
  return {deliveries.made, deliveries.failed + refused_};
}

}  // namespace hindsight
