#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <set>

#include "lib/base/text.h"
#include "lib/config/keys.h"

namespace hindsight {
namespace {

constexpr size_t kMostMonitors = 1000;
constexpr size_t kMostProperties = 1000;
constexpr size_t kMostShards = 256;

Shape BrokersShape(std::string& brokers) {
  std::string example;
  Shape shape = ListShape(
      TextShape(example), kMostProperties, [&brokers] { brokers.clear(); },
      [&brokers](const ConfigNode& item) {
        std::string broker;
        RETURN_IF_ERROR(TextShape(broker).read(item));
        brokers += (brokers.empty() ? "" : ",") + broker;
        return absl::OkStatus();
      });
  shape.initial = brokers;
  return std::move(shape).Then([&brokers](const ConfigNode& node) {
    return brokers.empty() ? node.Expected("HOST:PORT") : absl::OkStatus();
  });
}

Shape KafkaShape(KafkaSettings& s) {
  return SectionShape(
      {{"brokers", "Bootstrap servers.", BrokersShape(s.brokers)},
       {"group", "The consumer group.", NameShape(s.group)},
       {"properties", "Passed to librdkafka, for TLS and SASL among others.",
        MapOf(s.properties, kMostProperties, TextShape)},
       {"dead_letter_topic", "Where rejected records are copied.", NameShape(s.dead_letter_topic)},
       {"shards", "The parts that a cluster's work is split into, for good: its most instances.",
        CountShape(s.shards, kMostShards)}});
}

// An empty secret is nearly always an environment variable left blank, and would turn a guard off.
Shape SecretShape(std::string& secret) {
  return TextShape(secret).Then([&secret](const ConfigNode& node) {
    return secret.empty() ? node.Error("is empty; set it or remove the key") : absl::OkStatus();
  });
}

Shape::Reader Together(std::string first, std::string second) {
  return [first = std::move(first), second = std::move(second)](const ConfigNode& node) {
    if ((node.Find(first) == nullptr) == (node.Find(second) == nullptr)) return absl::OkStatus();
    return node.Error(fmt::format("'{}' and '{}' go together", first, second));
  };
}

Shape RegistryShape(RegistrySettings& s) {
  return SectionShape({{"url", "Its HTTP or HTTPS address.", TextShape(s.url), kRequiredKey},
                       {"username", "For basic authentication.", TextShape(s.username)},
                       {"password", "For basic authentication.", SecretShape(s.password)},
                       {"token", "A bearer token.", SecretShape(s.token)},
                       {"ca_file", "Certificates to trust, in PEM.", TextShape(s.ca_file)}})
      .Then(Together("username", "password"));
}

Shape HttpShape(HttpSettings& s) {
  return SectionShape({{"certificate_file", "Turns on TLS; in PEM.", TextShape(s.certificate_file)},
                       {"key_file", "Its private key.", TextShape(s.key_file)},
                       {"token", "A bearer token that clients must send.", SecretShape(s.token)},
                       {"username", "For basic authentication.", SecretShape(s.username)},
                       {"password", "For basic authentication.", SecretShape(s.password)},
                       {"expose_without_authentication",
                        "Serves the page and the API to anyone, beyond loopback too.",
                        BoolShape(s.expose_without_authentication)}})
      .Then(Together("certificate_file", "key_file"))
      .Then(Together("username", "password"));
}

Shape AddressShape(std::string& address) {
  return TextShape(address).Then([&address](const ConfigNode& node) {
    const size_t colon = address.rfind(':');
    uint32_t port = 0;
    const bool fits = colon != address.npos && absl::SimpleAtoi(address.substr(colon + 1), &port) &&
                      port <= UINT16_MAX;
    return fits ? absl::OkStatus() : node.Expected("HOST:PORT, such as 127.0.0.1:9787");
  });
}

uint64_t DigestOf(const ConfigNode& node) {
  std::string text = fmt::format("{:?}{:?}", node.key, node.text);
  for (const ConfigNode& child : node.children) text += fmt::format(" {}", DigestOf(child));
  return StableHash(text);
}

Shape DigestedMonitorShape(MonitorSettings& monitor) {
  return MonitorShape(monitor).Then([&monitor](const ConfigNode& node) {
    monitor.digest = DigestOf(node);
    return absl::OkStatus();
  });
}

Shape MonitorsShape(std::vector<MonitorSettings>& monitors) {
  return ListOf(monitors, kMostMonitors, DigestedMonitorShape)
      .Then([&monitors](const ConfigNode& node) {
        if (monitors.empty()) return node.Error("needs at least one monitor");
        std::set<std::string_view> names;
        for (size_t i = 0; i < monitors.size(); ++i) {
          if (names.insert(monitors[i].name).second) continue;
          return node.children[i].Near("name").Error(
              fmt::format("two monitors are named '{}'", monitors[i].name));
        }
        return absl::OkStatus();
      });
}

}  // namespace

Shape SettingsShape(Settings& s) {
  return SectionShape({{"kafka", "The cluster that `serve` reads.", KafkaShape(s.kafka)},
                       {"schema_registry", "For Avro and Protobuf in the Confluent framing.",
                        RegistryShape(s.schema_registry)},
                       {"cluster", "Whether to share the work with the group's other instances.",
                        BoolShape(s.cluster)},
                       {"listen", "The HTTP address.", AddressShape(s.listen)},
                       {"http", "TLS and authentication for it.", HttpShape(s.http)},
                       {"state_dir", "Where the daemon keeps its state, from the working folder.",
                        TextShape(s.state_dir)},
                       {"memory", "The budget of the whole process.", BytesShape(s.memory)},
                       {"monitors", "What to watch.", MonitorsShape(s.monitors), kRequiredKey}});
}

}  // namespace hindsight
