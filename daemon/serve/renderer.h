// Keeps one part of the scrape rendered from the latest snapshot, on a thread of its own.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>

#include "daemon/host/clocks.h"
#include "lib/engine/snapshot.h"
#include "lib/report/writers/exposition.h"

namespace hindsight {

// A snapshot, and how it differs from the one before.
struct Edition {
  std::shared_ptr<const Snapshot> snapshot;
  uint64_t layout = 0;   // Grows when the monitors or their settings change.
  uint64_t content = 0;  // Grows when events are counted, as against only the clock moving.
};

class Renderer {
 public:
  using Render = absl::StatusOr<Exposition> (*)(const Snapshot&);

  // It renders as often as `busy_share` of a core allows while events come, and far less without.
  Renderer(Render render, double busy_share);

  void Offer(Edition edition);

  struct Rendered {
    std::shared_ptr<const Exposition> text = std::make_shared<Exposition>();
    uint64_t layout = 0;
    absl::Status status;
  };
  Rendered latest() const;

 private:
  void Run(const std::stop_token& stop);
  bool Due() const;

  const Render render_;
  const double busy_share_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable_any offered_;
  Edition waiting_;  // With no snapshot once it is taken.
  Rendered rendered_;
  uint64_t rendered_content_ = 0;
  Tick rendered_at_;
  double cost_seconds_ = 0;
  std::jthread thread_;
};

}  // namespace hindsight
