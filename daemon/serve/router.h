// Takes each record to the streams that have not had it yet, and their events on to the sink.
#pragma once

#include <vector>

#include "daemon/kafka/consumer.h"
#include "daemon/serve/dead_letters.h"
#include "daemon/serve/event_sink.h"
#include "daemon/serve/streams.h"

namespace hindsight {

class Router : public RecordHandler {
 public:
  // Covers the streams whose topics are among `topics`, and moves their bookmarks as it goes.
  // `dead_letters` may be null. All must outlive the router.
  Router(const Streams& streams, const std::set<std::string>& topics, Bookmarks& bookmarks,
         DeadLetters* dead_letters, EventSink& sink);

  // Where the stream that is furthest behind stands.
  Positions positions() const;

  // The partitions among them that had no more to give when last asked.
  Positions ended() const;

  absl::Status OnRecord(size_t place, const KafkaRecord& record) override;
  void OnEnd(size_t place, int64_t offset) override;

  // Hands on the events in hand, so that the sink agrees with the bookmarks. Gives the sink's first
  // failure, in this call or an earlier one.
  absl::Status Flush();

 private:
  struct Target {
    const Stream* stream = nullptr;
    Bookmark* bookmark = nullptr;
  };
  struct Route {
    TopicPartition where;
    std::vector<Target> targets;
    bool needs_headers = false;
    int64_t ended_at = -1;
  };

  absl::Status Deliver(const Target& target, const KafkaRecord& record, const Message& message);
  void SendDeadLetter(const Stream& stream, const KafkaRecord& record, Message message,
                      RejectReason reason, std::string_view detail);
  void Apply(size_t monitor);
  void MakeRoom();  // Only between records.

  const Settings& settings_;
  DeadLetters* dead_letters_;
  EventSink& sink_;
  std::vector<Route> routes_;        // In the order of `positions()`.
  std::vector<EventBatch> batches_;  // By monitor.
  size_t unchecked_events_ = 0;      // Since the sink was last asked whether it is full.
  std::vector<Header> headers_;
  Time wall_;  // Read again only when an event seems to be ahead of it.
  absl::Status sink_status_;
};

}  // namespace hindsight
