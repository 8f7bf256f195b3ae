#include "daemon/kafka/consumer.h"

#include <fmt/format.h>

#include <algorithm>

namespace hindsight {
namespace {

constexpr int kFirstVersionWithQueueBackoff = 0x020200ff;
constexpr size_t kBytesPerQueuedRecord = 400;  // The library's own, beside the payload.

bool HasQueueBackoff() { return rd_kafka_version() >= kFirstVersionWithQueueBackoff; }

// The least that a queue takes when the library deems it full.
size_t FullQueueBytes(const Client& client) {
  return std::min(std::stoull(client.Property("queued.max.messages.kbytes")) * 1000,
                  std::stoull(client.Property("queued.min.messages")) * kBytesPerQueuedRecord);
}

ClientOptions ConsumerOptions(const KafkaSettings& settings, size_t buffer_bytes) {
  // One queue is being handled while another fills, and each holds payloads and their bookkeeping.
  // A fetch may overfill a queue, and swells as it is decompressed.
  const size_t share = std::min<size_t>(buffer_bytes / 6, 16 << 20);
  const size_t fetch_bytes = std::clamp<size_t>(buffer_bytes / 64, 128 << 10, 8 << 20);
  ClientOptions options{
      .defaults = {{"check.crcs", "true"},
                   {"queued.max.messages.kbytes", fmt::to_string(1 + (share >> 10))},
                   {"queued.min.messages", fmt::to_string(1 + share / kBytesPerQueuedRecord)},
                   // A trickle then costs two fetches a second, not one a record.
                   {"fetch.min.bytes", "65536"},
                   {"fetch.max.bytes", fmt::to_string(fetch_bytes)},
                   // It may not exceed the above. A larger batch is still fetched, on its own.
                   {"message.max.bytes", fmt::to_string(fetch_bytes)}},
      .fixed = {{"allow.auto.create.topics", "false"},
                {"auto.offset.reset", "error"},
                {"enable.auto.commit", "false"},
                {"enable.auto.offset.store", "false"},
                {"enable.partition.eof", "true"},
                {"isolation.level", "read_committed"}}};
  if (HasQueueBackoff()) options.defaults["fetch.queue.backoff.ms"] = "10";
  if (settings.properties.contains("message.max.bytes")) options.defaults.erase("fetch.max.bytes");
  return options;
}

std::string_view BytesAt(const void* data, size_t size) {
  return {static_cast<const char*>(data), size};
}

}  // namespace

Message KafkaRecord::View(std::string_view topic) const {
  const int64_t millis = rd_kafka_message_timestamp(&raw_, nullptr);
  return {.value = BytesAt(raw_.payload, raw_.len),
          .key = BytesAt(raw_.key, raw_.key_len),
          .timestamp = millis < 0 ? kNever : FromMillis(millis),
          .origin = {topic, raw_.partition, raw_.offset}};
}

void KafkaRecord::CollectHeaders(std::vector<Header>& headers) const {
  headers.clear();
  rd_kafka_headers_t* all = nullptr;
  if (rd_kafka_message_headers(&raw_, &all) != RD_KAFKA_RESP_ERR_NO_ERROR) return;
  const char* name = nullptr;
  const void* value = nullptr;
  size_t size = 0;
  while (rd_kafka_header_get_all(all, headers.size(), &name, &value, &size) ==
         RD_KAFKA_RESP_ERR_NO_ERROR) {
    headers.push_back({name, BytesAt(value, size)});
  }
}

absl::StatusOr<std::unique_ptr<Consumer>> Consumer::Open(const KafkaSettings& settings,
                                                         const Positions& positions,
                                                         size_t buffer_bytes) {
  auto consumer = std::make_unique<Consumer>();
  ASSIGN_OR_RETURN(consumer->client_,
                   Client::Open(settings, ConsumerOptions(settings, buffer_bytes)));
  consumer->full_queue_bytes_ = FullQueueBytes(*consumer->client_);
  consumer->queue_.reset(rd_kafka_queue_new(consumer->client_->handle()));
  for (const auto& [where, offset] : positions) RETURN_IF_ERROR(consumer->Start(where, offset));
  // Left to itself, the library looks up the leaders only at its next scan, a second from now. A
  // slow connection is no failure yet: Poll tells if it never comes.
  std::ignore = consumer->client_->FetchMetadata();
  return consumer;
}

absl::Status Consumer::Check(const KafkaSettings& settings, size_t buffer_bytes) {
  return Client::Open(settings, ConsumerOptions(settings, buffer_bytes)).status();
}

Consumer::~Consumer() {
  for (const auto& [topic, partition] : started_) rd_kafka_consume_stop(topic, partition);
}

absl::Status Consumer::Start(const TopicPartition& where, int64_t offset) {
  if (topics_.empty() || where.topic != rd_kafka_topic_name(topics_.back().handle.get())) {
    ASSIGN_OR_RETURN(TopicHandle handle, client_->OpenTopic(where.topic));
    topics_.push_back({std::move(handle)});
  }
  Topic& topic = topics_.back();
  if (rd_kafka_consume_start_queue(topic.handle.get(), where.partition, offset, queue_.get()) !=
      0) {
    return TopicError(where.topic, rd_kafka_last_error());
  }
  topic.places.resize(where.partition + 1);
  topic.places.back() = started_.size();
  started_.emplace_back(topic.handle.get(), where.partition);
  return absl::OkStatus();
}

absl::Status Consumer::Poll(Duration wait, RecordHandler& handler) {
  client_->Poll();
  // What comes back at the same address may be another cluster, so the caller must look first.
  if (client_->lost_every_broker()) return client_->Unreachable(RD_KAFKA_RESP_ERR__TRANSPORT);

  struct Call {
    Consumer& consumer;
    RecordHandler& handler;
    absl::Status status;
  } call{*this, handler};
  const auto on_message = [](rd_kafka_message_t* message, void* opaque) {
    auto& [consumer, handler, status] = *static_cast<Call*>(opaque);
    if (status.ok()) status = consumer.Dispatch(*message, handler);
  };
  // Unlike the other ways to consume, this takes the queue's lock once for all that is in it.
  rd_kafka_consume_callback_queue(queue_.get(), static_cast<int>(wait.count()), on_message, &call);
  if (std::exchange(handled_bytes_, 0) >= full_queue_bytes_ && !HasQueueBackoff()) WakeFetchers();
  return call.status;
}

absl::Status Consumer::Dispatch(const rd_kafka_message_t& message, RecordHandler& handler) {
  const auto place = [&] {
    const auto is_its = [&](const Topic& topic) { return topic.handle.get() == message.rkt; };
    return std::ranges::find_if(topics_, is_its)->places[message.partition];
  };
  const auto topic = [&] { return message.rkt == nullptr ? "" : rd_kafka_topic_name(message.rkt); };
  switch (message.err) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
      handled_bytes_ += message.len + kBytesPerQueuedRecord;
      return handler.OnRecord(place(), KafkaRecord(message));
    case RD_KAFKA_RESP_ERR__PARTITION_EOF:
      handler.OnEnd(place(), message.offset);
      return absl::OkStatus();
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
    case RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE:
      return absl::OutOfRangeError(
          fmt::format("partition {} of the topic '{}' no longer holds the next offset to read",
                      message.partition, topic()));
    default:
      return TopicError(topic(), message.err);
  }
}

// Before 2.2, a fetcher that found the queue full sleeps for a second, however soon it empties. Any
// request to its broker ends that sleep; the answer is of no interest.
void Consumer::WakeFetchers() {
  const PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const auto& [topic, partition] : started_) {
    rd_kafka_topic_partition_list_add(list.get(), rd_kafka_topic_name(topic), partition)->offset =
        RD_KAFKA_OFFSET_END;
  }
  rd_kafka_offsets_for_times(client_->handle(), list.get(), /*timeout_ms=*/2);
}

}  // namespace hindsight
