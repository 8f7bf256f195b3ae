#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "daemon/cli/draft_flags.h"
#include "daemon/cli/file_flags.h"

namespace hindsight {
namespace {

struct InitOptions {
  std::vector<std::string> tables;
  std::vector<std::string> predictions;
  std::vector<std::string> labels;
  std::string predictions_topic;
  std::string labels_topic;
  std::string topic_format;
  std::vector<std::string> properties;
  std::string name = "classifier";
  std::string output;
  std::string brokers;
  Settings process;
  DraftHints hints;
  DialectFlags dialect;
};

absl::StatusOr<std::unique_ptr<EventSupply>> InitTopics(InitOptions& o, MonitorSettings& monitor) {
  for (const std::string& property : o.properties) {
    const size_t equals = property.find('=');
    if (equals == property.npos) return absl::InvalidArgumentError("--property takes KEY=VALUE");
    o.process.kafka.properties[property.substr(0, equals)] = property.substr(equals + 1);
  }
  if (!o.brokers.empty()) o.process.kafka.brokers = o.brokers;
  if (!o.topic_format.empty()) o.hints.reading["format"] = o.topic_format;
  monitor.predictions.topic = o.predictions_topic.empty() ? "predictions" : o.predictions_topic;
  monitor.labels.sources.front().topic = o.labels_topic.empty() ? "labels" : o.labels_topic;
  return SupplyFromTopics(o.process);
}

absl::Status WriteNewConfig(const std::string& path, const std::string& text) {
  std::FILE* file = path.empty() ? stdout : std::fopen(path.c_str(), "wx");
  const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  const bool closed = file == nullptr || file == stdout || std::fclose(file) == 0;
  if (written && closed) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

absl::Status RunInit(InitOptions o) {
  AddTables(o.tables, o.predictions, o.labels);
  const bool topics = !o.brokers.empty() || !o.predictions_topic.empty();
  if (topics == !o.predictions.empty()) {
    return absl::InvalidArgumentError(
        "give a table of scores and labels, or --predictions and --labels, or "
        "--brokers with --predictions-topic and --labels-topic");
  }
  o.hints.reading = o.dialect.Given();
  MonitorSettings start;
  ASSIGN_OR_RETURN(const auto supply,
                   topics ? InitTopics(o, start) : SupplyFromFiles(o.predictions, o.labels));
  start.name = o.name;
  const DraftInputs inputs = topics                      ? DraftInputs::kTopics
                             : o.predictions == o.labels ? DraftInputs::kOneTable
                                                         : DraftInputs::kFiles;
  ASSIGN_OR_RETURN(MonitorDraft draft, DraftMonitor(start, *supply, inputs, o.hints));
  ProposeLabelRules(*supply, draft);
  return WriteNewConfig(o.output, RenderDraft(o.process, draft));
}

}  // namespace

Command InitCommand() {
  const auto options = std::make_shared<InitOptions>();
  InitOptions& o = *options;
  const std::vector<Flag> own = {
      {"table", "Files whose rows hold both a score and a label", &o.tables},
      {"--predictions", "Files of predictions", &o.predictions},
      {"--labels", "Files of labels", &o.labels},
      {"--brokers", "Sample topics of this Kafka cluster (default: localhost:9092)", &o.brokers},
      {"--predictions-topic", "The topic of predictions (default: predictions)",
       &o.predictions_topic},
      {"--labels-topic", "The topic of labels (default: labels)", &o.labels_topic},
      {"--topic-format", "Of both topics", &o.topic_format, false, {"json", "avro", "protobuf"}},
      {"--schema-registry", "Its address, for Avro and Protobuf", &o.process.schema_registry.url},
      {"--property", "KEY=VALUE for librdkafka; secrets are left out of the draft", &o.properties},
      {"--name", "Of the monitor", &o.name},
      {"--output", "A new file to write, in place of standard output", &o.output}};
  return {"init", "Draft a commented config from samples of files or topics",
          JoinFlags({own, DeclareDraftFlags(o.hints), o.dialect.Declare()}),
          [options] { return RunInit(*options); }};
}

}  // namespace hindsight
