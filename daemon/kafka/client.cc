#include "daemon/kafka/client.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <syslog.h>

#include <array>

namespace hindsight {
namespace {

using Config = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using ErrorText = std::array<char, 512>;

constexpr int kFirstVersionWithSoundScram = 0x020601ff;

// Properties that are the product's to set, and why.
constexpr auto kReserved = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"bootstrap.servers", "set kafka.brokers instead"},
    {"metadata.broker.list", "set kafka.brokers instead"},
    {"group.id", "set kafka.group instead"},
    {"transactional.id", "each writer has its own"},
    {"auto.offset.reset", "topics are read from their beginning, then from the saved offsets"},
    {"enable.auto.commit", "offsets are saved with the state"},
    {"enable.auto.offset.store", "offsets are saved with the state"},
    {"enable.partition.eof", "the clock depends on it"},
    {"isolation.level", "records of aborted transactions must not count"},
});

absl::Status SetProperty(rd_kafka_conf_t* config, const std::string& name,
                         const std::string& value) {
  ErrorText error;
  if (rd_kafka_conf_set(config, name.c_str(), value.c_str(), error.data(), error.size()) ==
      RD_KAFKA_CONF_OK) {
    return absl::OkStatus();
  }
  // The library quotes the value, which may be a secret under the wrong name.
  const std::string reason = absl::StrReplaceAll(error.data(), {{'"' + value + "\" ", ""}});
  return absl::InvalidArgumentError(fmt::format("kafka.properties: {}: {} (librdkafka {})", name,
                                                reason, rd_kafka_version_str()));
}

absl::StatusOr<Config> MakeConfig(const KafkaSettings& settings, const ClientOptions& options) {
  for (const auto& [name, reason] : kReserved) {
    if (!settings.properties.contains(std::string(name))) continue;
    return absl::InvalidArgumentError(fmt::format("kafka.properties: remove {}: {}", name, reason));
  }
  const ClientOptions::Properties common = {{"bootstrap.servers", settings.brokers},
                                            {"client.id", "hindsight"},
                                            {"reconnect.backoff.max.ms", "2000"},
                                            {"socket.keepalive.enable", "true"},
                                            {"socket.nagle.disable", "true"}};
  Config config(rd_kafka_conf_new());
  for (const auto* layer : {&common, &options.defaults, &settings.properties, &options.fixed}) {
    for (const auto& [name, value] : *layer) {
      RETURN_IF_ERROR(SetProperty(config.get(), name, value));
    }
  }
  return config;
}

void OnLog(const rd_kafka_t*, int level, const char* facility, const char* text) {
  // Failed connections are told once, by Unreachable(). One set of properties serves readers and
  // writers, so a warning that some are unused means nothing. Only the embedded broker is too old
  // for the flag that forbids creating topics.
  const std::string_view kind = facility;
  if (kind == "FAIL" || kind == "CONFWARN" || kind == "AUTOCREATE") return;
  if (level <= LOG_WARNING) spdlog::warn("librdkafka: {}", text);
  if (level == LOG_DEBUG) spdlog::info("librdkafka: {}", text);  // Only with the `debug` property.
}

}  // namespace

absl::StatusOr<std::unique_ptr<Client>> Client::Open(const KafkaSettings& settings,
                                                     const ClientOptions& options) {
  ASSIGN_OR_RETURN(Config config, MakeConfig(settings, options));
  auto client = std::make_unique<Client>();
  client->brokers_ = settings.brokers;
  rd_kafka_conf_set_opaque(config.get(), client.get());
  rd_kafka_conf_set_log_cb(config.get(), OnLog);
  rd_kafka_conf_set_error_cb(config.get(), OnError);
  rd_kafka_conf_set_dr_msg_cb(config.get(), OnDelivery);

  ErrorText error;
  client->handle_.reset(rd_kafka_new(options.type, config.get(), error.data(), error.size()));
  if (client->handle_ == nullptr) {
    return absl::InvalidArgumentError(fmt::format("kafka.properties: {}", error.data()));
  }
  std::ignore = config.release();  // The handle owns it now.
  return client;
}

std::string Client::Property(const char* name) const {
  ErrorText value{};
  size_t size = value.size();
  rd_kafka_conf_get(rd_kafka_conf(handle()), name, value.data(), &size);
  return value.data();
}

absl::StatusOr<TopicHandle> Client::OpenTopic(const std::string& name) {
  TopicHandle topic(rd_kafka_topic_new(handle(), name.c_str(), nullptr));
  if (topic == nullptr) return TopicError(name, rd_kafka_last_error());
  return topic;
}

absl::StatusOr<Metadata> Client::FetchMetadata() {
  const rd_kafka_metadata_t* metadata = nullptr;
  const rd_kafka_resp_err_t error =
      rd_kafka_metadata(handle(), /*all_topics=*/0, nullptr, &metadata, kRequestTimeoutMs);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return Unreachable(error);
  Poll();
  last_error_.clear();
  return Metadata(metadata);
}

void Client::Poll(Duration wait) { rd_kafka_poll(handle(), static_cast<int>(wait.count())); }

absl::Status Client::Unreachable(rd_kafka_resp_err_t error) {
  Poll();
  std::string reason = last_error_.empty() ? rd_kafka_err2str(error) : last_error_;
  if (Property("sasl.mechanisms").starts_with("SCRAM") &&
      rd_kafka_version() < kFirstVersionWithSoundScram &&
      absl::StrContains(reason, "SASL authentication error")) {
    reason += fmt::format(
        ". Kafka 4 refuses SCRAM from librdkafka before 2.6.1 even with the right password, and "
        "this is librdkafka {}: install a newer one (Debian 13 has 2.8), or use PLAIN over TLS or "
        "mutual TLS",
        rd_kafka_version_str());
  }
  return absl::UnavailableError(fmt::format("cannot reach Kafka at {}: {}", brokers_, reason));
}

void Client::OnError(rd_kafka_t*, int error, const char* reason, void* self) {
  auto& client = *static_cast<Client*>(self);
  if (error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    client.lost_every_broker_ = true;
    return;
  }
  // Without its timings, the same trouble reads the same each time and can be logged once.
  const std::string_view text = reason;
  client.last_error_ = text.substr(0, text.rfind(" (after "));
}

void Client::OnDelivery(rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
  Deliveries& deliveries = static_cast<Client*>(self)->deliveries_;
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    ++deliveries.made;
    if (message->_private != nullptr) *static_cast<int64_t*>(message->_private) = message->offset;
    return;
  }
  ++deliveries.failed;
  deliveries.last_failure = TopicError(rd_kafka_topic_name(message->rkt), message->err);
}

PartitionList PartitionListOf(const Positions& positions) {
  PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const auto& [where, offset] : positions) {
    rd_kafka_topic_partition_list_add(list.get(), where.topic.c_str(), where.partition)->offset =
        offset;
  }
  return list;
}

absl::Status TopicError(std::string_view topic, rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
      return absl::NotFoundError(
          fmt::format("the topic '{}' does not exist: create it, or correct its name", topic));
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      return absl::PermissionDeniedError(
          fmt::format("Kafka denies access to the topic '{}': check this user's ACLs", topic));
    default:
      return absl::UnavailableError(fmt::format("topic '{}': {}", topic, rd_kafka_err2str(error)));
  }
}

}  // namespace hindsight
