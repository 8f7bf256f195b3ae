#pragma once

#include <cstdint>

#include "daemon/host/clocks.h"

namespace hindsight {

// On standard error, and only where that is a terminal. It clears its line when it goes.
class ProgressBar {
 public:
  // With a total of 0, as for a pipe, it shows only the count of events.
  explicit ProgressBar(int64_t total_bytes);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Show(int64_t bytes, int64_t events);

 private:
  int64_t total_bytes_;
  bool terminal_;
  Tick shown_;
};

}  // namespace hindsight
