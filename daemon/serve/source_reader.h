// Reads a config's topics into a sink, through any fault of Kafka, and keeps the monitors' clocks.
//
// There is one way to recover from everything: drop the consumer, wait for a fresh survey, square
// the bookmarks with it, and open another. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/kafka/lag_reporter.h"
#include "daemon/serve/reading_clock.h"
#include "daemon/serve/router.h"
#include "daemon/serve/surveyor.h"
#include "daemon/serve/trouble_log.h"

namespace hindsight {

struct ReadingProgress {
  struct Topic {
    int64_t held = 0;  // Both count offsets, of which markers and aborted records take some.
    int64_t unread = 0;

    static void Members(auto& self, auto& archive) { archive(self.held, self.unread); }
  };

  bool reading = false;    // Every topic can be read, and is being.
  bool held_back = false;  // A partition gives no more, though it holds more.
  std::map<std::string, Topic> topics;
  std::optional<DeadLetters::Counts> dead_letters;

  // Whether a clock that stands there has caught up.
  bool IsCurrent(Time clock) const;
  static void Members(auto& self, auto& archive) {
    archive(self.reading, self.held_back, self.topics);
  }
};

class SourceReader {
 public:
  // Checks the settings. Until Read is called it touches neither `bookmarks` nor `sink`, which
  // outlive it.
  static absl::StatusOr<std::unique_ptr<SourceReader>> Open(
      std::shared_ptr<const Settings> settings, size_t buffer_bytes, Bookmarks& bookmarks,
      EventSink& sink, PartitionShare share = {});

  // Passes on what has come, waiting up to `wait` if nothing has. The sink then agrees with the
  // bookmarks. Fails only for what no retry can mend: the sink's failure, or a different cluster.
  absl::Status Read(Duration wait = Duration(250));

  // Call these around saving the bookmarks.
  void BeforeSave();
  void AfterSave();

  // Of the monitor at that place in the config. It waits only for that one's topics.
  Time clock(size_t monitor) const { return clocks_[monitor].time(); }
  ReadingProgress progress();
  const Streams& streams() const { return streams_; }

 private:
  SourceReader(Bookmarks& bookmarks, EventSink& sink) : bookmarks_(bookmarks), sink_(sink) {}

  absl::Status Consider(Survey survey);
  void MarkClocks(Time wall, const ClusterView& view);
  absl::Status CheckCluster(const std::string& cluster_id);
  absl::Status Start(const ClusterView& view);
  void Halt(const absl::Status& trouble);

  Bookmarks& bookmarks_;
  EventSink& sink_;
  Streams streams_;
  size_t buffer_bytes_ = 0;
  Inspector inspector_;
  std::optional<Surveyor> surveyor_;
  LagReporter lag_reporter_;
  Positions saved_positions_;
  std::optional<DeadLetters> dead_letters_;

  ClusterView view_;  // The latest that the consumer was known to agree with.
  std::optional<Router> router_;
  std::unique_ptr<Consumer> consumer_;  // Null while halted.
  Tick started_;
  std::vector<ReadingClock> clocks_;  // By monitor.

  std::optional<Tick> halted_until_;  // An earlier survey may be older than the bookmarks.
  Duration backoff_{};
  TroubleLog trouble_{"", "reading from Kafka again"};
};

}  // namespace hindsight
