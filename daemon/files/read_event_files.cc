#include "daemon/files/read_event_files.h"

#include <fmt/format.h>

#include <array>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "daemon/files/progress_bar.h"
#include "daemon/files/wall_time.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

// A ring of batches between one reader and one consumer. Either may close it.
class BatchRing {
 public:
  struct Slot {
    EventBatch batch;
    int64_t bytes_read = 0;  // Of all the files, up to this batch.
  };

  // Null once the ring is closed.
  Slot* AwaitFree() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || filled_ - freed_ < slots_.size(); });
    return closed_ ? nullptr : &slots_[filled_ % slots_.size()];
  }
  // Null once it is closed and empty.
  const Slot* AwaitFilled() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || filled_ > freed_; });
    return filled_ > freed_ ? &slots_[freed_ % slots_.size()] : nullptr;
  }
  void MarkFilled() {
    Change([&] { ++filled_; });
  }
  void MarkFreed() {
    Change([&] { ++freed_; });
  }
  void Close() {
    Change([&] { closed_ = true; });
  }

 private:
  void Change(const auto& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  std::array<Slot, 16> slots_;
  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  size_t filled_ = 0;
  size_t freed_ = 0;
  bool closed_ = false;
};

// What a file gave of one kind of event.
struct FileYield {
  bool wanted = false;
  size_t events = 0;
  std::string first_reject;
};

absl::Status JudgeYield(const EventFile& file, const std::array<FileYield, 2>& yields,
                        std::vector<std::string>& warnings) {
  for (const EventKind kind : {EventKind::kPrediction, EventKind::kLabel}) {
    const FileYield& yield = yields[static_cast<size_t>(kind)];
    if (!yield.wanted || yield.events > 0) continue;
    const std::string_view noun = kind == EventKind::kLabel ? "label" : "prediction";
    if (!yield.first_reject.empty()) {
      return absl::FailedPreconditionError(
          fmt::format("no row of {} can be read as a {}; the first reject is {}",
                      InputName(file.path), noun, yield.first_reject));
    }
    std::string problem = fmt::format("{} holds no {}", InputName(file.path), noun);
    if (kind == EventKind::kPrediction) return absl::FailedPreconditionError(problem);
    // An export that failed must not pass for a time without a chargeback.
    if (yields[static_cast<size_t>(EventKind::kPrediction)].events == 0)
      return absl::FailedPreconditionError(problem + "; if there are none, leave the file out");
    warnings.push_back(std::move(problem));
  }
  return absl::OkStatus();
}

class FileFeeder {
 public:
  FileFeeder(const MonitorSettings& monitor, BatchRing& ring) : monitor_(monitor), ring_(ring) {}

  absl::Status Feed(const EventFile& file) {
    ASSIGN_OR_RETURN(const auto reader, EventReader::Open(monitor_, file));
    reader->RejectTimesAfter(WallTime() + Admission::kMostAhead);
    std::array<FileYield, 2> yields;
    auto& [predictions, labels] = yields;
    for (const StreamChoice stream : file.streams)
      (stream.label_source ? labels : predictions).wanted = true;
    while (BatchRing::Slot* slot = ring_.AwaitFree()) {
      ASSIGN_OR_RETURN(const bool more, reader->Read(slot->batch));
      if (!more) {
        warnings_.insert(warnings_.end(), reader->warnings().begin(), reader->warnings().end());
        bytes_before_ += reader->bytes_read();
        return JudgeYield(file, yields, warnings_);
      }
      predictions.events += slot->batch.predictions.size();
      labels.events += slot->batch.labels.size();
      for (const Reject& reject : slot->batch.rejects) {
        std::string& first = yields[static_cast<size_t>(reject.kind)].first_reject;
        if (first.empty()) first = DescribeReject(reject);
      }
      slot->bytes_read = bytes_before_ + reader->bytes_read();
      ring_.MarkFilled();
    }
    return absl::CancelledError();
  }

  absl::Status FeedAll(const std::vector<EventFile>& files) try {
    for (const EventFile& file : files) RETURN_IF_ERROR(Feed(file));
    return absl::OkStatus();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  const MonitorSettings& monitor_;
  BatchRing& ring_;
  int64_t bytes_before_ = 0;
  std::vector<std::string> warnings_;
};

// Also finds a mistyped name now, and not after the files before it are read.
absl::StatusOr<int64_t> TotalFileBytes(const std::vector<EventFile>& files) {
  int64_t total = 0;
  bool known = true;
  for (const EventFile& file : files) {
    std::error_code error;
    const bool regular =
        file.path != kStandardInput && std::filesystem::is_regular_file(file.path, error);
    if (regular) total += static_cast<int64_t>(std::filesystem::file_size(file.path, error));
    if (error)
      return absl::NotFoundError(fmt::format("cannot read {}: {}", file.path, error.message()));
    known = known && regular;
  }
  return known ? total : 0;
}

absl::Status ConsumeRing(BatchRing& ring, int64_t total_bytes, const BatchConsumer& consume) {
  ProgressBar bar(total_bytes);
  int64_t events = 0;
  while (const BatchRing::Slot* slot = ring.AwaitFilled()) {
    RETURN_IF_ERROR(consume(slot->batch));
    events += static_cast<int64_t>(slot->batch.size());
    bar.Show(slot->bytes_read, events);
    ring.MarkFreed();
  }
  return absl::OkStatus();
}

}  // namespace

std::string DescribeReject(const Reject& reject) {
  const Origin& at = reject.origin;
  const std::string place = at.partition < 0 ? fmt::format("{}:{}", at.name, at.position)
                                             : fmt::format("{} partition {} offset {}", at.name,
                                                           at.partition, at.position);
  return fmt::format("{}: {}: {}", place, Name(reject.reason), reject.detail);
}

absl::Status ReadEventFiles(const MonitorSettings& monitor, const std::vector<EventFile>& files,
                            const BatchConsumer& consume) {
  ASSIGN_OR_RETURN(const int64_t total_bytes, TotalFileBytes(files));
  BatchRing ring;
  FileFeeder feeder(monitor, ring);
  absl::Status reading;
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      const std::stop_callback on_stop(stop, [&] { ring.Close(); });
      reading = feeder.FeedAll(files);
      ring.Close();
    });
    RETURN_IF_ERROR(ConsumeRing(ring, total_bytes, consume));
  }
  for (const std::string& warning : feeder.warnings())
    fmt::print(stderr, "hindsight: warning: {}\n", warning);
  return reading;
}

}  // namespace hindsight
