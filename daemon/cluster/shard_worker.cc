#include "daemon/cluster/shard_worker.h"

#include <fmt/format.h>

#include <condition_variable>

#include "daemon/cluster/failures.h"

namespace hindsight {
namespace {

constexpr Duration kReopenAfter = kSecond;
// Time to hear from the group that the shard has moved, rather than take it back.
constexpr Duration kReopenFencedAfter = 3 * kSecond;

}  // namespace

ShardWorker::ShardWorker(ShardHost& host, size_t index, const MemoryBudget& budget)
    : host_(host),
      index_(index),
      budget_(budget),
      trouble_(fmt::format("shard {}: ", index), "at work again"),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void ShardWorker::Run(const std::stop_token& stop) {
  std::condition_variable_any pause;
  while (!stop.stop_requested()) {
    const absl::Status status = RunShard(stop);
    std::unique_lock lock(mutex_);
    if (!status.ok() && !MayPass(status)) {
      failure_ =
          absl::Status(status.code(), fmt::format("shard {}: {}", index_, ToStd(status.message())));
      break;
    }
    if (!stop.stop_requested()) trouble_.Tell(status);
    pause.wait_for(lock, stop, absl::IsAborted(status) ? kReopenFencedAfter : kReopenAfter,
                   [] { return false; });
  }
  stopped_ = true;
}

absl::Status ShardWorker::RunShard(const std::stop_token& stop) {
  const Tick started = TickNow();
  Shard shard(host_, index_, budget_);
  RETURN_IF_ERROR(shard.Open(restored_, stop));
  spdlog::info("shard {}: opened in {:.1f} s, with {} rows read back from Kafka", index_,
               ToSeconds(Since(started)), restored_.rows.load());
  for (const Tick opened = TickNow(); !stop.stop_requested();) {
    RETURN_IF_ERROR(shard.Step());
    if (Since(opened) > kReopenFencedAfter) trouble_.Tell(absl::OkStatus());
    const std::lock_guard lock(mutex_);
    dead_letters_ = shard.status().sources.dead_letters;
  }
  return shard.Close();
}

absl::Status ShardWorker::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::optional<DeadLetters::Counts> ShardWorker::dead_letters() const {
  const std::lock_guard lock(mutex_);
  return dead_letters_;
}

}  // namespace hindsight
