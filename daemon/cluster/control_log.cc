#include "daemon/cluster/control_log.h"

#include <fmt/format.h>

#include "daemon/cluster/topics.h"
#include "daemon/kafka/log_reader.h"
#include "daemon/store/folder_layout.h"

namespace hindsight {
namespace {

constexpr Duration kLongestAwait = 10 * kSecond;
constexpr size_t kControlBufferBytes = 2 << 20;

// The key of every record. It covers the cluster's other topics too.
std::string FormatKey() { return fmt::format("hindsight format {}", kStateFormat); }

absl::Status ApplyRecord(const Message& record, Charter& charter) {
  if (record.key != FormatKey()) {
    return absl::FailedPreconditionError(
        fmt::format("the topic '{}' holds a record that is not in {}: it was written by a newer "
                    "release, or by another program",
                    record.origin.name, FormatKey()));
  }
  Proposal proposal;
  RETURN_IF_ERROR(FromBytes(record.value, proposal));
  charter.Apply(std::move(proposal));
  charter.next_offset = record.origin.position + 1;
  return absl::OkStatus();
}

}  // namespace

ControlLog::ControlLog(const KafkaSettings& kafka)
    : kafka_(kafka),
      where_{ClusterNames(kafka).control, 0},
      thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

void ControlLog::Follow(const std::stop_token& stop) {
  LogReader reader(LogReader::Prompt(kafka_), where_, {0}, kControlBufferBytes);
  while (!stop.stop_requested()) {
    std::shared_ptr<Charter> next;
    const absl::Status status = reader.Poll(Duration(250), [&](const Message& record) {
      if (next == nullptr) next = std::make_shared<Charter>(*charter());
      return ApplyRecord(record, *next);
    });
    {
      const std::lock_guard lock(mutex_);
      if (next != nullptr) charter_ = std::move(next);
      trouble_ = status;
    }
    changed_.notify_all();
    if (!status.ok()) std::this_thread::sleep_for(Duration(500));
  }
}

ControlLog::View ControlLog::charter() const {
  const std::lock_guard lock(mutex_);
  return charter_;
}

absl::StatusOr<ControlLog::View> ControlLog::Await(int64_t next_offset) const {
  std::unique_lock lock(mutex_);
  const auto reached = [&] { return charter_->next_offset >= next_offset; };
  changed_.wait_for(lock, kLongestAwait, [&] { return reached() || !trouble_.ok(); });
  if (reached()) return charter_;
  RETURN_IF_ERROR(trouble_);
  return absl::UnavailableError(fmt::format("the topic '{}' is slow to read", where_.topic));
}

absl::StatusOr<ControlLog::View> ControlLog::Propose(const Proposal& proposal) {
  const std::lock_guard lock(writing_);
  if (!writer_) {
    ASSIGN_OR_RETURN(writer_, LogWriter::Open(kafka_, {.topics = {where_.topic}}));
  }
  absl::Status status = writer_->Write(where_, FormatKey(), ToBytes(proposal), &written_);
  if (status.ok()) status = writer_->Flush();
  if (status.ok()) return Await(written_ + 1);
  writer_.reset();
  return status;
}

absl::StatusOr<ControlLog::View> ControlLog::Pursue(
    const std::function<std::optional<Proposal>(const Charter&)>& wanted) {
  if (View view = charter(); !wanted(*view)) return view;
  const std::lock_guard lock(writing_);
  View view = charter();
  while (const std::optional<Proposal> proposal = wanted(*view)) {
    ASSIGN_OR_RETURN(view, Propose(*proposal));
  }
  return view;
}

absl::Status ControlLog::Enact(const Terms& terms) {
  ASSIGN_OR_RETURN(const View view, Propose({.terms = terms}));
  if (ToBytes(view->terms) == ToBytes(terms)) return absl::OkStatus();
  return absl::AbortedError("another instance or command changed the cluster at the same moment");
}

}  // namespace hindsight
