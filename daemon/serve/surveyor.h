// Asks Kafka each second what it holds, on a thread of its own so that reading never waits for it.
#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "daemon/host/clocks.h"
#include "daemon/kafka/inspector.h"

namespace hindsight {

struct Survey {
  Time wall;  // Both from just before asking, so all that Kafka held then is within the offsets.
  Tick started;
  absl::StatusOr<ClusterView> view;
};

class Surveyor {
 public:
  explicit Surveyor(Inspector inspector);

  // The latest survey, if there is one that has not been taken. One that found trouble is never
  // replaced, as a topic may have been made anew while it was missing.
  std::optional<Survey> Take();

 private:
  void Run(const std::stop_token& stop);

  Inspector inspector_;
  std::mutex mutex_;
  std::optional<Survey> latest_;  // Guarded by `mutex_`.
  std::jthread thread_;
};

}  // namespace hindsight
