#include "daemon/serve/streams.h"

#include <fmt/format.h>

#include "daemon/registry/schema_registry.h"

namespace hindsight {
namespace {

absl::Status AddStream(Streams& streams, size_t place, StreamChoice choice) {
  const MonitorSettings& monitor = streams.settings->monitors[place];
  const StreamSettings* stream = &monitor.predictions;
  StreamKey key{.monitor = monitor.name};
  if (choice.label_source) {
    const LabelSource& source = monitor.labels.sources[*choice.label_source];
    if (!source.reads) return absl::OkStatus();
    stream = &source;
    key.kind = EventKind::kLabel;
    key.source = source.name;
  }
  key.topic = stream->topic;
  if (key.topic == streams.settings->kafka.dead_letter_topic) {
    return absl::InvalidArgumentError(fmt::format(
        "kafka.dead_letter_topic: monitor {} reads '{}', so each reject would come round again",
        monitor.name, key.topic));
  }
  ASSIGN_OR_RETURN(auto decoder,
                   MakeDecoder(monitor, choice, stream->format, streams.schemas.get()));
  streams.all.push_back({std::move(key), place, std::move(decoder)});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Streams> Streams::For(std::shared_ptr<const Settings> settings) {
  Streams streams{std::move(settings)};
  ASSIGN_OR_RETURN(streams.schemas, MakeSchemaSource(streams.settings->schema_registry));
  for (size_t place = 0; place < streams.settings->monitors.size(); ++place) {
    RETURN_IF_ERROR(AddStream(streams, place, {}));
    for (size_t source = 0; source < streams.settings->monitors[place].labels.sources.size();
         ++source) {
      RETURN_IF_ERROR(AddStream(streams, place, {source}));
    }
  }
  return streams;
}

std::set<std::string> Streams::Topics() const {
  std::set<std::string> topics;
  for (const Stream& stream : all) topics.insert(stream.key.topic);
  return topics;
}

}  // namespace hindsight
