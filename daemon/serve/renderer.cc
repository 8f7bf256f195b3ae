#include "daemon/serve/renderer.h"

#include <algorithm>
#include <ctime>

namespace hindsight {
namespace {

constexpr double kIdleShare = 0.002;
constexpr double kGreatestShare = 0.25;

double ThreadCpuSeconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec + used.tv_nsec * 1e-9;
}

}  // namespace

Renderer::Renderer(Render render, double busy_share)
    : render_(render),
      busy_share_(busy_share),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Renderer::Offer(Edition edition) {
  const std::lock_guard lock(mutex_);
  std::swap(waiting_, edition);
  offered_.notify_one();
}

Renderer::Rendered Renderer::latest() const {
  const std::lock_guard lock(mutex_);
  return rendered_;
}

bool Renderer::Due() const {
  if (waiting_.snapshot == nullptr) return false;
  if (waiting_.layout != rendered_.layout) return true;
  const bool busy = waiting_.content != rendered_content_;
  const double affordable = cost_seconds_ / (busy ? busy_share_ : kIdleShare);
  const double overdue = ToSeconds(busy ? kMinute : 10 * kMinute);
  return ToSeconds(Since(rendered_at_)) >=
         std::max(std::min(affordable, overdue), cost_seconds_ / kGreatestShare);
}

void Renderer::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (offered_.wait(lock, stop, [this] { return Due(); }) && !stop.stop_requested()) {
    Edition edition = std::exchange(waiting_, {});
    lock.unlock();
    const Tick started = TickNow();
    const double cpu_before = ThreadCpuSeconds();
    absl::StatusOr<Exposition> text = render_(*edition.snapshot);
    edition.snapshot.reset();
    Rendered result{.layout = edition.layout, .status = text.status()};
    if (text.ok()) result.text = std::make_shared<Exposition>(*std::move(text));
    lock.lock();
    rendered_ = std::move(result);
    rendered_content_ = edition.content;
    rendered_at_ = started;
    cost_seconds_ = ThreadCpuSeconds() - cpu_before;
  }
}

}  // namespace hindsight
