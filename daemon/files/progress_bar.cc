#include "daemon/files/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace hindsight {

ProgressBar::ProgressBar(int64_t total_bytes)
    : total_bytes_(total_bytes), terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::Show(int64_t bytes, int64_t events) {
  constexpr size_t kWidth = 30;
  if (!terminal_ || Since(shown_) < Duration(100)) return;
  shown_ = TickNow();
  std::string bar;
  if (total_bytes_ > 0) {
    const double share = std::min(1.0, static_cast<double>(bytes) / total_bytes_);
    bar = fmt::format("[{:{}}] {:3.0f}%  ", std::string(static_cast<size_t>(share * kWidth), '#'),
                      kWidth, 100 * share);
  }
  std::fputs(fmt::format("\r{}{} events\x1b[K", bar, events).c_str(), stderr);
}

}  // namespace hindsight
