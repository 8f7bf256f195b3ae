#include "daemon/serve/source_reader.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/serve/resume.h"

namespace hindsight {
namespace {

constexpr Duration kCaughtUpWithin = 30 * kSecond;
constexpr Duration kLongestTransaction = 15 * kMinute;  // Kafka's default limit.
constexpr Duration kHaltedWait{50};
constexpr Duration kLongestBackoff = 4 * kSecond;

// Whether `now` has the same partitions as `before`, none of which has shrunk.
bool OnlyAppended(const ClusterView& before, const ClusterView& now) {
  return std::ranges::equal(before.topics, now.topics, [](const auto& was, const auto& is) {
    return was.first == is.first && std::ranges::equal(was.second, is.second, std::less_equal(),
                                                       &OffsetRange::end, &OffsetRange::end);
  });
}

// Of the monitor's topics. None while one of them cannot be read.
std::optional<Positions> EndsOf(const ClusterView& view, const Streams& streams, size_t monitor) {
  Positions ends;
  for (const Stream& stream : streams.all) {
    if (stream.monitor != monitor) continue;
    const auto topic = view.topics.find(stream.key.topic);
    if (topic == view.topics.end()) return std::nullopt;
    int32_t partition = 0;
    for (const OffsetRange& range : topic->second) {
      if (streams.share.Holds(topic->first, partition)) ends[{topic->first, partition}] = range.end;
      ++partition;
    }
  }
  return ends;
}

absl::Status WhyUnreadable(const ClusterView& view) {
  std::string reasons;
  for (const auto& [topic, status] : view.unreadable) {
    reasons += fmt::format("{}{}", reasons.empty() ? "" : "; ", ToStd(status.message()));
  }
  return absl::UnavailableError(reasons);
}

}  // namespace

// Producers whose transactions overlap keep the clock minutes behind for good.
bool ReadingProgress::IsCurrent(Time clock) const {
  return WallTime() - clock < (held_back ? kLongestTransaction : kCaughtUpWithin);
}

absl::StatusOr<std::unique_ptr<SourceReader>> SourceReader::Open(
    std::shared_ptr<const Settings> settings, size_t buffer_bytes, Bookmarks& bookmarks,
    EventSink& sink, PartitionShare share) {
  std::unique_ptr<SourceReader> reader(new SourceReader(bookmarks, sink));
  reader->buffer_bytes_ = buffer_bytes;
  ASSIGN_OR_RETURN(reader->streams_, Streams::For(std::move(settings)));
  reader->streams_.share = share;
  reader->clocks_.resize(reader->streams_.settings->monitors.size());
  const KafkaSettings& kafka = reader->streams_.settings->kafka;
  ASSIGN_OR_RETURN(Inspector inspector, Inspector::Open(kafka, reader->streams_.Topics()));
  RETURN_IF_ERROR(Consumer::Check(kafka, buffer_bytes));
  ASSIGN_OR_RETURN(reader->lag_reporter_, LagReporter::Open(kafka));
  if (!kafka.dead_letter_topic.empty()) {
    ASSIGN_OR_RETURN(reader->dead_letters_, DeadLetters::Open(kafka));
  }
  reader->inspector_ = std::move(inspector);
  return reader;
}

absl::Status SourceReader::Read(Duration wait) {
  // Not earlier, as another reader may have moved the bookmarks since this one was opened.
  if (!surveyor_) surveyor_.emplace(std::move(inspector_));
  if (std::optional<Survey> survey = surveyor_->Take())
    RETURN_IF_ERROR(Consider(*std::move(survey)));
  if (consumer_ == nullptr) {
    std::this_thread::sleep_for(std::min(wait, kHaltedWait));
    return absl::OkStatus();
  }
  const absl::Status polled = consumer_->Poll(wait, *router_);
  RETURN_IF_ERROR(router_->Flush());
  if (polled.ok()) {
    const Positions positions = router_->positions();
    for (ReadingClock& clock : clocks_) clock.Reach(positions);
  } else {
    Halt(polled);
  }
  return absl::OkStatus();
}

absl::Status SourceReader::Consider(Survey survey) {
  if (!survey.view.ok()) {
    Halt(survey.view.status());
    return absl::OkStatus();
  }
  const ClusterView& view = *survey.view;
  RETURN_IF_ERROR(CheckCluster(view.cluster_id));
  if (!view.unreadable.empty()) trouble_.Tell(WhyUnreadable(view));
  if (consumer_ == nullptr) {
    if (survey.started >= halted_until_) RETURN_IF_ERROR(Start(view));
  } else if (!OnlyAppended(view_, view)) {
    Halt(absl::OkStatus());
  } else if (view.unreadable.empty() && survey.started > started_) {
    backoff_ = {};  // The consumer has lasted, so whatever was wrong is over.
    trouble_.Tell(absl::OkStatus());
  }
  if (consumer_ == nullptr) return absl::OkStatus();
  MarkClocks(survey.wall, view);
  view_ = *std::move(survey.view);
  lag_reporter_.Report(saved_positions_);
  return absl::OkStatus();
}

void SourceReader::MarkClocks(Time wall, const ClusterView& view) {
  for (size_t monitor = 0; monitor < clocks_.size(); ++monitor) {
    if (auto ends = EndsOf(view, streams_, monitor)) clocks_[monitor].Mark(wall, *std::move(ends));
  }
}

absl::Status SourceReader::CheckCluster(const std::string& cluster_id) {
  if (std::exchange(bookmarks_.may_move, false) && cluster_id != bookmarks_.cluster_id) {
    spdlog::warn("moving to the Kafka cluster {}: its topics are read from their beginning",
                 cluster_id);
    bookmarks_ = {};
  }
  if (bookmarks_.cluster_id.empty()) bookmarks_.cluster_id = cluster_id;
  if (cluster_id.empty() || cluster_id == bookmarks_.cluster_id) return absl::OkStatus();
  const Settings& settings = *streams_.settings;
  return absl::FailedPreconditionError(fmt::format(
      "the state in {} was read from the Kafka cluster {}, but {} is a different cluster, {}. "
      "Correct kafka.brokers or use another state_dir; if the topics have moved, start once with "
      "--accept-new-cluster",
      settings.state_dir, bookmarks_.cluster_id, settings.kafka.brokers, cluster_id));
}

absl::Status SourceReader::Start(const ClusterView& view) {
  const KafkaSettings& kafka = streams_.settings->kafka;
  router_.reset();
  std::set<std::string> topics;
  for (const Stream& stream : streams_.all) {
    const auto topic = view.topics.find(stream.key.topic);
    if (topic == view.topics.end()) continue;
    topics.insert(topic->first);
    std::vector<Bookmark>& saved = bookmarks_.streams[stream.key];
    absl::StatusOr<Resumption> resumed =
        Resume(kafka, stream, streams_.share, saved, topic->second);
    if (!resumed.ok()) {
      Halt(resumed.status());
      return absl::OkStatus();
    }
    saved = std::move(resumed->bookmarks);
    if (resumed->loss) RETURN_IF_ERROR(sink_.NoteLoss(stream.monitor, *resumed->loss));
    if (resumed->trimmed) RETURN_IF_ERROR(sink_.NoteTrimmed(stream.monitor, *resumed->trimmed));
  }
  if (topics.empty()) return absl::OkStatus();

  router_.emplace(streams_, topics, bookmarks_, dead_letters_ ? &*dead_letters_ : nullptr, sink_);
  auto consumer = Consumer::Open(kafka, router_->positions(), buffer_bytes_);
  if (consumer.ok()) {
    consumer_ = *std::move(consumer);
    started_ = TickNow();
  } else {
    Halt(consumer.status());
  }
  return absl::OkStatus();
}

void SourceReader::Halt(const absl::Status& trouble) {
  if (!trouble.ok()) trouble_.Tell(trouble);
  consumer_.reset();
  for (ReadingClock& clock : clocks_) clock.ForgetMarks();
  halted_until_ = TickNow() + backoff_;
  backoff_ = std::min(backoff_ + kSecond, kLongestBackoff);
}

void SourceReader::BeforeSave() {
  if (dead_letters_) dead_letters_->Flush();
}

void SourceReader::AfterSave() {
  if (router_) saved_positions_ = router_->positions();
}

ReadingProgress SourceReader::progress() {
  ReadingProgress progress{.reading = consumer_ != nullptr && trouble_.calm()};
  if (dead_letters_) progress.dead_letters = dead_letters_->counts();
  if (!router_) return progress;
  const Positions ended = router_->ended();
  for (const auto& [where, next] : router_->positions()) {
    const auto topic = view_.topics.find(where.topic);
    if (topic == view_.topics.end() || where.partition >= std::ssize(topic->second)) continue;
    const OffsetRange& range = topic->second[where.partition];
    progress.held_back |= next < range.end && ended.contains(where);
    progress.topics[where.topic].held += range.end - range.begin;
    progress.topics[where.topic].unread += range.end - std::clamp(next, range.begin, range.end);
  }
  return progress;
}

}  // namespace hindsight
