#include "daemon/files/read_ahead.h"

#include <algorithm>
#include <utility>

#include "daemon/host/clocks.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

// One thread counts what they all decode, so more would only wait for it.
constexpr unsigned kMostThreads = 4;

// Records that hold many events each can swell a batch a hundredfold.
bool IsSwollen(const EventBatch& batch) {
  return batch.size() * sizeof(Prediction) + batch.features.size() * sizeof(FeatureValue) +
             batch.class_scores.size() * sizeof(double) >
         8 * kBytesPerBatch;
}

absl::Status WithoutThrowing(const auto& work) try {
  return work();
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace

ReadAhead::ReadAhead(const MonitorSettings& monitor, std::span<const EventFile> files)
    : monitor_(monitor), unread_(files), ended_(files.empty()) {
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 2U, kMostThreads);
  while (helpers_.size() + 1 < threads)
    helpers_.emplace_back([this](const std::stop_token& stop) { Help(stop); });
}

const ReadAhead::Piece* ReadAhead::Next() {
  std::unique_lock lock(mutex_);
  if (std::exchange(freed_, handed_out_) < handed_out_) {
    EventBatch& done = slots_[(freed_ - 1) % slots_.size()].piece.batch;
    if (IsSwollen(done)) {
      done = {};
      --swollen_;
    }
  }
  // A helper that has slept gets several slots to fill, as waking it costs more than a little.
  if (claimed_ - freed_ <= slots_.size() / 2) room_.notify_all();
  Slot& slot = slots_[handed_out_ % slots_.size()];
  for (bool helped = true; helped && !slot.ready;) {
    lock.unlock();
    std::unique_lock turn(turn_, std::try_to_lock);
    helped = turn && FillSlot(std::move(turn), callers_desk_);
    lock.lock();
  }
  ready_.wait(lock, [&] { return slot.ready || (ended_ && claimed_ == handed_out_); });
  if (!std::exchange(slot.ready, false)) return nullptr;
  ++handed_out_;
  return &slot.piece;
}

void ReadAhead::Help(const std::stop_token& stop) {
  for (Desk desk; !stop.stop_requested();) {
    if (FillSlot(std::unique_lock(turn_), desk)) continue;
    std::unique_lock lock(mutex_);
    room_.wait(lock, stop,
               [&] { return ended_ || (swollen_ == 0 && claimed_ - freed_ <= slots_.size() / 2); });
    if (ended_) return;
  }
}

bool ReadAhead::FillSlot(std::unique_lock<std::mutex> turn, Desk& desk) {
  std::unique_lock lock(mutex_);
  if (ended_ || swollen_ > 0 || claimed_ - freed_ == slots_.size()) return false;
  Slot& slot = slots_[claimed_++ % slots_.size()];
  lock.unlock();

  Piece& piece = slot.piece;
  piece.status = WithoutThrowing([&] { return Take(desk, piece); });
  // A large record is decoded by now, and the next thread must not start on another.
  const bool swollen_in_turn = IsSwollen(piece.batch);
  lock.lock();
  ended_ = !piece.status.ok() || unread_.empty();
  swollen_ += swollen_in_turn ? 1 : 0;
  lock.unlock();
  turn.unlock();
  if (piece.status.ok() && desk.chunk) {
    piece.status = WithoutThrowing([&] { return desk.chunk->Decode(piece.batch); });
  }

  lock.lock();
  slot.ready = true;
  swollen_ += !swollen_in_turn && IsSwollen(piece.batch) ? 1 : 0;
  ready_.notify_one();
  return true;
}

absl::Status ReadAhead::Take(Desk& desk, Piece& piece) {
  piece.file = &unread_.front();
  if (reader_ == nullptr) {
    ASSIGN_OR_RETURN(reader_, EventReader::Open(monitor_, *piece.file));
    reader_->RejectTimesAfter(WallTime() + Admission::kMostAhead);
  }
  if (std::exchange(desk.file, piece.file) != piece.file) desk.chunk.reset();
  ASSIGN_OR_RETURN(const bool more, reader_->Take(desk.chunk, piece.batch));
  piece.bytes_read = bytes_before_ + reader_->bytes_read();
  piece.ends_file = !more;
  if (more) return absl::OkStatus();
  piece.warnings = reader_->warnings();
  bytes_before_ = piece.bytes_read;
  reader_.reset();
  unread_ = unread_.subspan(1);
  return absl::OkStatus();
}

}  // namespace hindsight
