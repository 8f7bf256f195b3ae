#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "lib/engine/snapshot.h"

namespace hindsight {

// Panes that were lately summed over shards. A report reads each one for several windows and bases
// in a row, and summing is most of its cost. It empties itself when full. Thread-safe.
class PaneSumCache {
 public:
  using Panes = std::map<Time, std::pair<Span, Tally>>;  // By start.
  struct Key {
    uint64_t snapshot = 0;
    Selection selection;
    Span span;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the defaulted comparison.
    friend auto operator<=>(const Key&, const Key&) = default;
  };

  explicit PaneSumCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  uint64_t NumberSnapshot() { return ++snapshots_; }

  std::shared_ptr<const Panes> Find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = sums_.find(key);
    return found == sums_.end() ? nullptr : found->second;
  }

  void Keep(Key key, std::shared_ptr<const Panes> panes) {
    size_t bytes = kBytesPerEntry;
    for (const auto& [start, pane] : *panes) bytes += kBytesPerEntry + pane.second.memory_bytes();
    if (bytes > most_bytes_) return;
    const std::lock_guard lock(mutex_);
    if (bytes_ + bytes > most_bytes_) {
      sums_.clear();
      bytes_ = 0;
    }
    if (sums_.emplace(std::move(key), std::move(panes)).second) bytes_ += bytes;
  }

 private:
  static constexpr size_t kBytesPerEntry = 512;

  const size_t most_bytes_;
  std::atomic<uint64_t> snapshots_;
  mutable std::mutex mutex_;  // Guards the rest.
  std::map<Key, std::shared_ptr<const Panes>> sums_;
  size_t bytes_ = 0;
};

}  // namespace hindsight
