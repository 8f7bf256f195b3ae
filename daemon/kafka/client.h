// One librdkafka handle, with its settings checked and its errors put into words.
#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <memory>
#include <string>

#include "daemon/kafka/position.h"
#include "lib/base/status.h"
#include "lib/config/settings.h"

namespace hindsight {

template <auto kDestroy>
struct DestroyWith {
  void operator()(auto* handle) const { kDestroy(handle); }
};
template <typename T, auto kDestroy>
using Owned = std::unique_ptr<T, DestroyWith<kDestroy>>;

using TopicHandle = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using QueueHandle = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using EventHandle = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using Metadata = Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;

// How long one request may take. It also bounds how long a shutdown waits for one.
inline constexpr int kRequestTimeoutMs = 3000;

struct ClientOptions {
  using Properties = std::map<std::string, std::string>;

  rd_kafka_type_t type = RD_KAFKA_CONSUMER;
  Properties defaults;  // `kafka.properties` overrides these.
  Properties fixed;     // These override it.
};

// Not thread-safe, and it must outlive the topics and queues made from it.
class Client {
 public:
  // Does not connect. A property that is unknown, or would make counts wrong, is InvalidArgument.
  static absl::StatusOr<std::unique_ptr<Client>> Open(const KafkaSettings& settings,
                                                      const ClientOptions& options);

  rd_kafka_t* handle() const { return handle_.get(); }
  std::string Property(const char* name) const;  // The value in force.
  absl::StatusOr<TopicHandle> OpenTopic(const std::string& name);

  // Ends a group's member without a word to the group. Nothing else may be called afterwards.
  void Abandon() {
    rd_kafka_destroy_flags(handle_.release(), RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  }

  // Of the brokers and of every topic that is open.
  absl::StatusOr<Metadata> FetchMetadata();

  // Takes in the errors and delivery reports that have come, waiting up to `wait` for one.
  void Poll(Duration wait = {});
  // Why a request got no answer, from what the connections last said.
  absl::Status Unreachable(rd_kafka_resp_err_t error);
  bool lost_every_broker() const { return lost_every_broker_; }

  // A record's opaque pointer, where it has one, is to an int64_t that receives its offset.
  struct Deliveries {
    int64_t made = 0;
    int64_t failed = 0;
    absl::Status last_failure;
  };
  const Deliveries& deliveries() const { return deliveries_; }

 private:
  static void OnError(rd_kafka_t* handle, int error, const char* reason, void* self);
  static void OnDelivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* self);

  std::string brokers_;
  std::string last_error_;
  bool lost_every_broker_ = false;
  Deliveries deliveries_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
};

PartitionList PartitionListOf(const Positions& positions);

// What an error about one topic means, and the way out.
absl::Status TopicError(std::string_view topic, rd_kafka_resp_err_t error);

}  // namespace hindsight
