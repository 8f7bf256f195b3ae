#include "daemon/kafka/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iterator>

#include "daemon/kafka/consumer.h"
#include "daemon/kafka/inspector.h"
#include "lib/base/bytes.h"

namespace hindsight {
namespace {

constexpr size_t kSampleBufferBytes = 16 << 20;
constexpr Duration kSamplePatience = 10 * kSecond;

struct Quota {
  int64_t offset = 0;
  size_t count = 0;
};
using Quotas = std::map<TopicPartition, Quota>;

// Fills the quotas, and takes each out of the map once it is met or its partition has ended.
class Collector : public RecordHandler {
 public:
  Collector(Quotas& quotas, PartitionSamples& samples) : quotas_(quotas), samples_(samples) {
    for (const auto& [where, quota] : quotas) partitions_.push_back(where);
  }

  absl::Status OnRecord(size_t place, const KafkaRecord& record) override {
    const TopicPartition& where = partitions_[place];
    const auto quota = quotas_.find(where);
    if (quota == quotas_.end()) {
      ++unwanted_;
      return absl::OkStatus();
    }
    const Message message = record.View(where.topic);
    SampledRecord copy{where.topic,       where.partition,          record.offset(),
                       message.timestamp, std::string(message.key), std::string(message.value)};
    record.CollectHeaders(headers_);
    for (const auto& [name, value] : headers_) copy.headers.emplace_back(name, value);
    samples_[where].push_back(std::move(copy));
    quota->second.offset = record.offset() + 1;
    if (--quota->second.count == 0) quotas_.erase(quota);
    progressed_ = std::chrono::steady_clock::now();
    return absl::OkStatus();
  }

  void OnEnd(size_t place, int64_t) override { quotas_.erase(partitions_[place]); }

  // Partitions that have given enough go on being fetched, and may crowd out the others.
  bool crowded() const { return unwanted_ > 200'000; }
  bool stalled() const { return std::chrono::steady_clock::now() - progressed_ > kSamplePatience; }

 private:
  Quotas& quotas_;
  PartitionSamples& samples_;
  std::vector<TopicPartition> partitions_;
  std::vector<Header> headers_;
  size_t unwanted_ = 0;
  std::chrono::steady_clock::time_point progressed_ = std::chrono::steady_clock::now();
};

absl::StatusOr<PartitionSamples> Collect(KafkaSettings settings, Quotas quotas) {
  // The end of a partition is noticed only by a fetch that comes back empty.
  settings.properties["fetch.wait.max.ms"] = "10";
  PartitionSamples samples;
  while (!quotas.empty()) {
    Positions positions;
    for (const auto& [where, quota] : quotas) positions[where] = quota.offset;
    ASSIGN_OR_RETURN(const auto consumer, Consumer::Open(settings, positions, kSampleBufferBytes));
    Collector collector(quotas, samples);
    while (!quotas.empty() && !collector.crowded()) {
      if (collector.stalled()) {
        return absl::UnavailableError(fmt::format("Kafka sent nothing of the topic '{}' for {}",
                                                  quotas.begin()->first.topic,
                                                  FormatDuration(kSamplePatience)));
      }
      RETURN_IF_ERROR(consumer->Poll(Duration(100), collector));
    }
  }
  return samples;
}

}  // namespace

Message SampledRecord::View(std::vector<Header>& header_views) const {
  header_views.clear();
  for (const auto& [name, text] : headers) header_views.push_back({name, text});
  return {value, key, timestamp, header_views, {topic, partition, offset}};
}

absl::StatusOr<std::vector<SampledRecord>> SampleTopic(const KafkaSettings& settings,
                                                       const std::string& topic, size_t count,
                                                       SampleFrom from) {
  ASSIGN_OR_RETURN(Inspector inspector, Inspector::Open(settings, {topic}));
  ASSIGN_OR_RETURN(ClusterView view, inspector.Look());
  RETURN_IF_ERROR(view.unreadable[topic]);

  Int128 total = 0;
  for (const auto& [begin, end] : view.topics[topic]) total += end - begin;
  Quotas quotas;
  int32_t partition = 0;
  for (const auto& [begin, end] : view.topics[topic]) {
    const TopicPartition where{topic, partition++};
    if (begin == end || count == 0) continue;
    const auto share = static_cast<int64_t>(
        std::min<Int128>(end - begin, (Int128{end - begin} * count + total - 1) / total));
    quotas[where] = {from == SampleFrom::kOldest ? begin : end - share, static_cast<size_t>(share)};
  }

  ASSIGN_OR_RETURN(PartitionSamples samples, Collect(settings, std::move(quotas)));
  std::vector<SampledRecord> records;
  for (auto& [where, some] : samples) std::ranges::move(some, std::back_inserter(records));
  if (records.size() > count) records.resize(count);
  return records;
}

absl::StatusOr<PartitionSamples> SamplePartitions(const KafkaSettings& settings,
                                                  const Positions& positions, size_t count) {
  Quotas quotas;
  for (const auto& [where, offset] : positions) quotas[where] = {offset, count};
  return Collect(settings, std::move(quotas));
}

}  // namespace hindsight
