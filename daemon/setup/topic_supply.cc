#include <set>

#include "daemon/kafka/sampler.h"
#include "daemon/registry/schema_registry.h"
#include "daemon/setup/supply.h"
#include "lib/decode/sample.h"

namespace hindsight {
namespace {

constexpr size_t kRecordsFromEachEnd = 50'000;

struct TopicSample {
  std::vector<SampledRecord> records;
  bool whole = true;
};

class TopicSupply final : public EventSupply {
 public:
  TopicSupply(KafkaSettings kafka, std::unique_ptr<SchemaSource> schemas)
      : kafka_(std::move(kafka)), schemas_(std::move(schemas)) {}

  absl::StatusOr<StreamProfile> Profile(const MonitorSettings& monitor,
                                        StreamChoice choice) override {
    const StreamSettings& stream = SettingsOf(monitor, choice);
    ASSIGN_OR_RETURN(const TopicSample* sample, SampleOf(stream.topic));
    StreamProfile profile(stream);
    if (stream.format == Format::kCsv) return profile;  // Its `columns` already name the fields.
    std::vector<Header> headers;
    for (const SampledRecord& record : sample->records) {
      if (profile.full()) break;
      const auto fields = ListFields(record.View(headers), stream, stream.format, schemas_.get());
      if (absl::IsUnavailable(fields.status())) return fields.status();
      if (!fields.ok()) continue;
      profile.AddEvent();
      for (const SampleField& field : *fields) profile.AddValue(field.path, field.text);
      if (!record.key.empty()) profile.AddValue("$key", record.key);
      for (const auto& [name, value] : record.headers) profile.AddValue("$header." + name, value);
    }
    return profile;
  }

  absl::StatusOr<bool> Visit(const MonitorSettings& monitor, EventKind kind,
                             const Visitor& visit) override {
    if (kind == EventKind::kPrediction) return VisitStream(monitor, {}, visit);
    bool whole = true;
    for (size_t source = 0; source < monitor.labels.sources.size(); ++source) {
      if (!monitor.labels.sources[source].reads) continue;
      ASSIGN_OR_RETURN(const bool saw_all, VisitStream(monitor, {source}, visit));
      whole = whole && saw_all;
    }
    return whole;
  }

 private:
  // Both ends, since old labels belong to old predictions, and new events show today's form.
  absl::StatusOr<const TopicSample*> SampleOf(const std::string& topic) {
    if (const auto known = samples_.find(topic); known != samples_.end()) return &known->second;
    TopicSample sample;
    ASSIGN_OR_RETURN(sample.records,
                     SampleTopic(kafka_, topic, kRecordsFromEachEnd, SampleFrom::kNewest));
    // Transaction markers take up offsets, so a sample may fall well short and yet not be whole.
    if (sample.records.size() >= kRecordsFromEachEnd / 4) {
      ASSIGN_OR_RETURN(auto oldest,
                       SampleTopic(kafka_, topic, kRecordsFromEachEnd, SampleFrom::kOldest));
      std::set<std::pair<int32_t, int64_t>> taken;
      for (const SampledRecord& record : sample.records)
        taken.emplace(record.partition, record.offset);
      sample.whole = std::erase_if(oldest, [&](const SampledRecord& record) {
                       return taken.contains({record.partition, record.offset});
                     }) > 0;
      std::ranges::move(oldest, std::back_inserter(sample.records));
    }
    return &(samples_[topic] = std::move(sample));
  }

  absl::StatusOr<bool> VisitStream(const MonitorSettings& monitor, StreamChoice choice,
                                   const Visitor& visit) {
    const StreamSettings& stream = SettingsOf(monitor, choice);
    ASSIGN_OR_RETURN(const auto decoder,
                     MakeDecoder(monitor, choice, stream.format, schemas_.get()));
    ASSIGN_OR_RETURN(const TopicSample* sample, SampleOf(stream.topic));
    std::vector<std::string> ids;
    decoder->RecordIds(&ids);
    EventBatch batch;
    std::vector<Header> headers;
    for (const SampledRecord& record : sample->records)
      RETURN_IF_ERROR(decoder->Decode(record.View(headers), batch));
    visit(batch, ids);
    return sample->whole;
  }

  KafkaSettings kafka_;
  std::unique_ptr<SchemaSource> schemas_;
  std::map<std::string, TopicSample> samples_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EventSupply>> SupplyFromTopics(const Settings& settings) {
  ASSIGN_OR_RETURN(std::unique_ptr<SchemaSource> schemas,
                   MakeSchemaSource(settings.schema_registry));
  return std::make_unique<TopicSupply>(settings.kafka, std::move(schemas));
}

}  // namespace hindsight
