#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "daemon/cli/draft_flags.h"
#include "daemon/cli/file_flags.h"
#include "daemon/setup/propose_label_rules.h"
#include "daemon/setup/render_draft.h"

namespace hindsight {
namespace {

struct InitOptions {
  std::vector<std::string> tables;
  std::vector<std::string> predictions;
  std::vector<std::string> labels;
  std::string predictions_topic;
  std::vector<std::string> labels_topics;
  std::vector<std::string> properties;
  std::string name = "classifier";
  std::string output;
  std::string brokers;
  Settings process;
  DraftHints hints;
  DialectFlags dialect;
};

bool FitsSourceName(char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; }

// The sources that arguments of the form SOURCE=FILE name, if any do.
void NameFileSources(const std::vector<std::string>& arguments, std::vector<LabelSource>& sources) {
  std::vector<LabelSource> named;
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    std::error_code ignored;
    if (name.empty() || name == argument || !std::ranges::all_of(name, FitsSourceName) ||
        std::filesystem::exists(argument, ignored))
      continue;
    if (std::ranges::count(named, name, &LabelSource::name) == 0) named.emplace_back().name = name;
  }
  if (!named.empty()) sources = std::move(named);
}

void NameTopicSources(const std::vector<std::string>& topics, std::vector<LabelSource>& sources) {
  sources.resize(std::max<size_t>(topics.size(), 1));
  for (size_t place = 0; place < sources.size(); ++place) {
    LabelSource& source = sources[place];
    source.topic = topics.empty() ? "labels" : topics[place];
    if (sources.size() == 1) continue;
    source.name = source.topic;
    std::ranges::replace_if(source.name, std::not_fn(FitsSourceName), '_');
  }
}

absl::StatusOr<std::unique_ptr<EventSupply>> InitTopics(InitOptions& o, MonitorSettings& monitor) {
  for (const std::string& property : o.properties) {
    const size_t equals = property.find('=');
    if (equals == property.npos) return absl::InvalidArgumentError("--property takes KEY=VALUE");
    o.process.kafka.properties[property.substr(0, equals)] = property.substr(equals + 1);
  }
  if (!o.brokers.empty()) o.process.kafka.brokers = o.brokers;
  monitor.predictions.topic = o.predictions_topic.empty() ? "predictions" : o.predictions_topic;
  NameTopicSources(o.labels_topics, monitor.labels.sources);
  RegistrySettings& registry = o.process.schema_registry;
  if (!registry.username.empty()) {
    const char* password = std::getenv(kRegistryPasswordVariable);
    if (password == nullptr) {
      return absl::InvalidArgumentError(
          fmt::format("--registry-user needs its password in ${}", kRegistryPasswordVariable));
    }
    registry.password = password;
  }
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
  NameFileSources(o.labels, start.labels.sources);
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
      {"--labels", "Files of labels; SOURCE=FILE for each of several sources", &o.labels},
      {"--brokers", "Sample topics of this Kafka cluster (default: localhost:9092)", &o.brokers},
      {"--predictions-topic", "The topic of predictions (default: predictions)",
       &o.predictions_topic},
      {"--labels-topic", "The topic of labels, or one for each source (default: labels)",
       &o.labels_topics},
      {"--schema-registry", "Its address, for Avro and Protobuf", &o.process.schema_registry.url},
      {"--registry-user", "Who logs in to it, with the password in $REGISTRY_PASSWORD",
       &o.process.schema_registry.username},
      {"--property", "KEY=VALUE for librdkafka; secrets are left out of the draft", &o.properties},
      {"--name", "Of the monitor", &o.name},
      {"--output", "A new file to write, in place of standard output", &o.output}};
  return {"init", "Draft a commented config from samples of files or topics",
          JoinFlags({own, DeclareDraftFlags(o.hints), o.dialect.Declare()}),
          [options] { return RunInit(*options); }};
}

}  // namespace hindsight
