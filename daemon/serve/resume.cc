#include "daemon/serve/resume.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/host/clocks.h"
#include "daemon/kafka/sampler.h"

namespace hindsight {
namespace {

constexpr size_t kRecordsToFindAnEvent = 100;

// Kafka's clients cannot see a topic's identity, so compare what it holds with what was read.
absl::StatusOr<bool> WasRewritten(const KafkaSettings& kafka, const std::string& topic,
                                  PartitionShare share, std::span<const Bookmark> saved,
                                  std::span<const OffsetRange> partitions) {
  if (partitions.size() < saved.size()) return true;
  Positions last_records;
  for (int32_t i = 0; i < std::ssize(saved); ++i) {
    if (!share.Holds(topic, i)) continue;
    if (saved[i].next > partitions[i].end) return true;
    if (saved[i].last_record >= partitions[i].begin)
      last_records[{topic, i}] = saved[i].last_record;
  }
  ASSIGN_OR_RETURN(const PartitionSamples samples, SamplePartitions(kafka, last_records, 1));
  std::vector<Header> headers;
  return std::ranges::any_of(samples, [&](const auto& sample) {
    const SampledRecord& record = sample.second.front();
    const Bookmark& bookmark = saved[record.partition];
    // At another offset, compaction has taken the record, and there is no telling.
    return record.offset == bookmark.last_record &&
           Fingerprint(record.View(headers)) != bookmark.last_fingerprint;
  });
}

// Of the first event among `records`, or else of the first record.
absl::StatusOr<Time> FirstEventTime(const Stream& stream, std::span<const SampledRecord> records) {
  const Time now = WallTime();
  EventBatch batch;
  std::vector<Header> headers;
  for (const SampledRecord& record : records) {
    batch.Clear();
    RETURN_IF_ERROR(stream.decoder->Decode(record.View(headers), batch));
    if (batch.size() == batch.rejects.size()) continue;
    const Time time = LastEventTime(batch, stream.key.kind);
    if (time != kNever && time <= now) return time;
  }
  return records.front().timestamp == kNever ? now : std::min(records.front().timestamp, now);
}

// The earliest and the latest of the times at which those partitions start. An empty one is passed
// over, as retention has taken no more from it than from the others.
absl::StatusOr<std::pair<Time, Time>> StartTimes(const KafkaSettings& kafka, const Stream& stream,
                                                 const Positions& starts) {
  ASSIGN_OR_RETURN(const PartitionSamples samples,
                   SamplePartitions(kafka, starts, kRecordsToFindAnEvent));
  std::vector<Time> times;
  for (const auto& [where, records] : samples) {
    ASSIGN_OR_RETURN(times.emplace_back(), FirstEventTime(stream, records));
  }
  if (times.empty()) times.push_back(WallTime());
  return std::pair(std::ranges::min(times), std::ranges::max(times));
}

// The earliest time at which reading stood in those partitions, or failing that in any.
Time ReadUpTo(std::span<const Bookmark> saved, const Positions& among) {
  Time earliest = kForever;
  Time anywhere = kNever;
  for (const Bookmark& bookmark : saved) anywhere = std::max(anywhere, bookmark.last_event);
  for (const auto& [where, offset] : among) {
    const bool known =
        where.partition < std::ssize(saved) && saved[where.partition].last_event != kNever;
    earliest = std::min(earliest, known ? saved[where.partition].last_event : anywhere);
  }
  return earliest;
}

}  // namespace

absl::StatusOr<Resumption> Resume(const KafkaSettings& kafka, const Stream& stream,
                                  PartitionShare share, std::span<const Bookmark> saved,
                                  std::span<const OffsetRange> partitions) {
  const std::string& topic = stream.key.topic;
  ASSIGN_OR_RETURN(const bool rewritten, WasRewritten(kafka, topic, share, saved, partitions));
  Resumption result;
  if (!rewritten) result.bookmarks.assign(saved.begin(), saved.end());
  result.bookmarks.resize(partitions.size());

  Positions after_gaps;
  int64_t skipped = 0;
  for (int32_t i = 0; i < std::ssize(partitions); ++i) {
    if (!saved.empty() && !share.Holds(topic, i)) continue;
    Bookmark& bookmark = result.bookmarks[i];
    if (!rewritten && bookmark.next >= partitions[i].begin) continue;
    skipped += partitions[i].begin - bookmark.next;
    after_gaps[{topic, i}] = bookmark.next = partitions[i].begin;
  }
  if (after_gaps.empty()) return result;

  ASSIGN_OR_RETURN(const auto starts, StartTimes(kafka, stream, after_gaps));
  const auto [oldest, whole_from] = starts;
  if (saved.empty()) {
    result.trimmed = {stream.key.kind, topic, whole_from};
    return result;
  }
  const Time read_up_to = ReadUpTo(saved, after_gaps);
  result.loss = {stream.key.kind, topic, rewritten ? 0 : skipped, std::min(read_up_to, oldest),
                 std::max(read_up_to, whole_from)};
  if (rewritten) {
    // Events that were read before do not show where the gap ends: it may reach the present.
    result.loss->from = read_up_to;
    if (oldest <= read_up_to) result.loss->to = WallTime();
    spdlog::warn(
        "monitor {}: the topic '{}' was re-created or truncated, so it is read from its "
        "beginning; whatever had not been read of the old one is lost",
        stream.key.monitor, topic);
  } else {
    spdlog::warn(
        "monitor {}: Kafka dropped up to {} records of the topic '{}' before they were "
        "read; lengthen its retention",
        stream.key.monitor, skipped, topic);
  }
  return result;
}

}  // namespace hindsight
