// Decodes files on several cores, and hands their batches to one thread in the files' order.
#pragma once

#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "daemon/files/event_reader.h"

namespace hindsight {

class ReadAhead {
 public:
  struct Piece {
    absl::Status status;  // After a failure the rest means nothing.
    const EventFile* file = nullptr;
    EventBatch batch;
    int64_t bytes_read = 0;  // Of all the files, up to here.
    bool ends_file = false;
    std::vector<std::string> warnings;  // Of the file, at its end.
  };

  // Both outlive it.
  ReadAhead(const MonitorSettings& monitor, std::span<const EventFile> files);

  // Valid until the next call, and null after the last file. Rather than wait, the
  // caller decodes too.
  const Piece* Next();

 private:
  struct Slot {
    Piece piece;
    bool ready = false;
  };
  // A thread's own.
  struct Desk {
    const EventFile* file = nullptr;
    std::optional<JsonChunk> chunk;
  };

  void Help(const std::stop_token& stop);
  // False if there is no room or nothing left. Gives up `turn` as soon as it can.
  bool FillSlot(std::unique_lock<std::mutex> turn, Desk& desk);
  absl::Status Take(Desk& desk, Piece& piece);

  const MonitorSettings& monitor_;
  Desk callers_desk_;

  std::mutex turn_;  // Guards the next three. Whoever holds it may also take `mutex_`.
  std::span<const EventFile> unread_;
  std::unique_ptr<EventReader> reader_;
  int64_t bytes_before_ = 0;

  std::mutex mutex_;  // Guards what follows, but a piece belongs to the thread at work on it.
  std::condition_variable_any room_;
  std::condition_variable ready_;
  std::array<Slot, 16> slots_;
  size_t claimed_ = 0;
  size_t handed_out_ = 0;
  size_t freed_ = 0;
  size_t swollen_ = 0;  // Batches too large to read past until they are freed.
  bool ended_ = false;  // No more will be claimed.

  std::vector<std::jthread> helpers_;
};

}  // namespace hindsight
