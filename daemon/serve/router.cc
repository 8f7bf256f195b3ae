#include "daemon/serve/router.h"

#include <algorithm>

#include "daemon/store/memory_budget.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

// Of all the monitors together, as each may change panes of its own.
constexpr size_t kEventsBetweenChecks = 8 * kEventsPerBatch;
constexpr size_t kTextPerBatch = 1 << 20;

}  // namespace

Router::Router(const Streams& streams, const std::set<std::string>& topics, Bookmarks& bookmarks,
               DeadLetters* dead_letters, EventSink& sink)
    : settings_(*streams.settings),
      dead_letters_(dead_letters),
      sink_(sink),
      batches_(streams.settings->monitors.size()) {
  std::map<TopicPartition, Route> routes;
  for (const Stream& stream : streams.all) {
    if (!topics.contains(stream.key.topic)) continue;
    int32_t partition = 0;
    for (Bookmark& bookmark : bookmarks.streams[stream.key]) {
      const TopicPartition where{stream.key.topic, partition++};
      if (!streams.share.Holds(where.topic, where.partition)) continue;
      Route& route = routes.try_emplace(where, Route{where}).first->second;
      route.targets.push_back({&stream, &bookmark});
      route.needs_headers |= stream.decoder->needs_headers();
    }
  }
  for (auto& [where, route] : routes) routes_.push_back(std::move(route));
}

Positions Router::positions() const {
  Positions positions;
  for (const Route& route : routes_) {
    int64_t next = INT64_MAX;
    for (const Target& target : route.targets) next = std::min(next, target.bookmark->next);
    positions.emplace_hint(positions.end(), route.where, next);
  }
  return positions;
}

Positions Router::ended() const {
  Positions ended = positions();
  for (const Route& route : routes_) {
    if (ended[route.where] != route.ended_at) ended.erase(route.where);
  }
  return ended;
}

absl::Status Router::OnRecord(size_t place, const KafkaRecord& record) {
  const Route& route = routes_[place];
  Message message = record.View(route.where.topic);
  if (route.needs_headers) {
    record.CollectHeaders(headers_);
    message.headers = headers_;
  }
  for (const Target& target : route.targets) {
    if (record.offset() >= target.bookmark->next) RETURN_IF_ERROR(Deliver(target, record, message));
  }
  if (unchecked_events_ >= kEventsBetweenChecks) MakeRoom();
  return sink_status_;
}

void Router::MakeRoom() {
  unchecked_events_ = 0;
  if (!Flush().ok() || !sink_.full()) return;
  if (dead_letters_ != nullptr) dead_letters_->Flush();
  sink_status_ = sink_.SaveForRoom();
}

absl::Status Router::Deliver(const Target& target, const KafkaRecord& record,
                             const Message& message) {
  const Stream& stream = *target.stream;
  EventBatch& batch = batches_[stream.monitor];
  const size_t size_before = batch.size();
  const size_t rejects_before = batch.rejects.size();
  RETURN_IF_ERROR(stream.decoder->Decode(message, batch));
  unchecked_events_ += batch.size() - size_before;

  Bookmark& bookmark = *target.bookmark;
  bookmark.next = record.offset() + 1;
  bookmark.last_record = record.offset();
  bookmark.last_fingerprint = Fingerprint(message);
  if (batch.rejects.size() > rejects_before) {
    const Reject& reject = batch.rejects[rejects_before];
    SendDeadLetter(stream, record, message, reject.reason, reject.detail);
  } else if (batch.size() > size_before) {
    const Time time = LastEventTime(batch, stream.key.kind);
    if (time > wall_) wall_ = WallTime();
    if (time <= wall_ + Admission::kMostAhead) {
      bookmark.last_event = std::min(time, wall_);
    } else {
      SendDeadLetter(stream, record, message, RejectReason::kFutureTime, FormatTime(time));
    }
  }
  if (batch.size() >= kEventsPerBatch || batch.text.size() >= kTextPerBatch) Apply(stream.monitor);
  return absl::OkStatus();
}

void Router::SendDeadLetter(const Stream& stream, const KafkaRecord& record, Message message,
                            RejectReason reason, std::string_view detail) {
  if (dead_letters_ == nullptr) return;
  std::vector<Header> headers;
  record.CollectHeaders(headers);
  message.headers = headers;
  dead_letters_->Send(message, stream.key.monitor, reason, detail);
}

void Router::OnEnd(size_t place, int64_t offset) {
  routes_[place].ended_at = offset;
  for (const Target& target : routes_[place].targets) {
    target.bookmark->next = std::max(target.bookmark->next, offset);
  }
}

absl::Status Router::Flush() {
  for (size_t monitor = 0; monitor < batches_.size(); ++monitor) Apply(monitor);
  return sink_status_;
}

void Router::Apply(size_t monitor) {
  EventBatch& batch = batches_[monitor];
  if (batch.size() > 0 && sink_status_.ok()) {
    sink_status_ = sink_.Apply(monitor, batch);
    // Their records are gone by now, so the letters only point to them.
    for (const Reject& reject : sink_.excess()) {
      if (dead_letters_ == nullptr) break;
      dead_letters_->Send({.origin = reject.origin}, settings_.monitors[monitor].name,
                          reject.reason, reject.detail);
    }
  }
  batch.Clear();
}

}  // namespace hindsight
