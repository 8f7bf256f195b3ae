#include "daemon/serve/signals.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace hindsight {
namespace {

std::atomic<bool> stop_requested;
std::atomic<bool> reload_requested;

}  // namespace

void CatchStopSignals() {
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int) { stop_requested = true; });
  std::signal(SIGPIPE, SIG_IGN);
}

bool StopRequested() { return stop_requested; }

void CatchReloadSignal() {
  std::signal(SIGHUP, [](int) { RequestReload(); });
}

void RequestReload() { reload_requested = true; }

bool TakeReloadRequest() { return reload_requested.exchange(false); }

void BoundShutdown(const absl::Status& outcome) {
  std::thread([outcome] {
    std::this_thread::sleep_for(std::chrono::seconds(8));
    if (!outcome.ok()) std::cerr << "hindsight: " << outcome.message() << '\n';
    std::_Exit(outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE);
  }).detach();
}

}  // namespace hindsight
