#include "daemon/serve/surveyor.h"

#include <condition_variable>

namespace hindsight {

Surveyor::Surveyor(Inspector inspector)
    : inspector_(std::move(inspector)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

std::optional<Survey> Surveyor::Take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(latest_, std::nullopt);
}

void Surveyor::Run(const std::stop_token& stop) {
  std::condition_variable_any pause;
  while (!stop.stop_requested()) {
    Survey survey{WallTime(), TickNow(), inspector_.Look()};
    const Tick next = survey.started + kSecond;
    std::unique_lock lock(mutex_);
    const bool has_bad_news =
        latest_ && (!latest_->view.ok() || !latest_->view->unreadable.empty());
    if (!has_bad_news) latest_ = std::move(survey);
    pause.wait_until(lock, stop, next, [] { return false; });
  }
}

}  // namespace hindsight
