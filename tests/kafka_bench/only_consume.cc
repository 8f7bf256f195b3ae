// Usage: only_consume BROKERS TOPIC...
// Reads the topics as the daemon does and drops every record: the cost that no monitor can avoid.
#include <iostream>

#include "daemon/kafka/consumer.h"
#include "daemon/kafka/inspector.h"

namespace hindsight {
namespace {

struct Dropper : RecordHandler {
  int64_t left = 0;

  absl::Status OnRecord(size_t, const KafkaRecord&) override {
    --left;
    return absl::OkStatus();
  }
  void OnEnd(size_t, int64_t) override {}
};

absl::Status ConsumeAll(const KafkaSettings& settings, const std::set<std::string>& topics) {
  ASSIGN_OR_RETURN(Inspector inspector, Inspector::Open(settings, topics));
  ASSIGN_OR_RETURN(const ClusterView view, inspector.Look());
  Dropper dropper;
  Positions starts;
  for (const auto& [topic, partitions] : view.topics) {
    int32_t partition = 0;
    for (const auto& [begin, end] : partitions) {
      starts[{topic, partition++}] = begin;
      dropper.left += end - begin;
    }
  }
  ASSIGN_OR_RETURN(const auto consumer, Consumer::Open(settings, starts, 128 << 20));
  while (dropper.left > 0) RETURN_IF_ERROR(consumer->Poll(kSecond, dropper));
  return absl::OkStatus();
}

}  // namespace
}  // namespace hindsight

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const absl::Status status = hindsight::ConsumeAll({.brokers = argv[1]}, {argv + 2, argv + argc});
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
