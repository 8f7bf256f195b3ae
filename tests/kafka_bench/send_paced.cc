// Usage: send_paced BROKERS PREDICTIONS_TOPIC LABELS_TOPIC PREDICTIONS_A_SECOND PREDICTIONS
// Sends simulated predictions at an even pace, and labels a tenth. Prints when each thousand began,
// in seconds of the monotonic clock.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <chrono>
#include <iostream>
#include <random>
#include <thread>

#include "daemon/host/clocks.h"
#include "daemon/kafka/producer.h"

namespace hindsight {
namespace {

absl::Status SendPaced(const std::string& brokers, const std::string& predictions,
                       const std::string& labels, double rate, int64_t count) {
  ASSIGN_OR_RETURN(Producer producer, Producer::Open({.brokers = brokers}));
  RETURN_IF_ERROR(producer.Reach());
  const auto start = std::chrono::steady_clock::now();
  std::mt19937_64 draw(count);
  std::string now;
  for (int64_t sent = 0; sent < count; ++sent) {
    if (sent % 1000 == 0) {
      std::this_thread::sleep_until(start + std::chrono::duration<double>(sent / rate));
      const auto began = std::chrono::steady_clock::now().time_since_epoch();
      fmt::print("{}\n", std::chrono::duration<double>(began).count());
      now = FormatTime(WallTime());
    }
    const std::string head =
        fmt::format(FMT_COMPILE(R"({{"id":"{:018x}{:018x}","ts":"{}")"), draw(), draw(), now);
    const std::string prediction =
        fmt::format(FMT_COMPILE(R"({},"shop":"s{}","model":"v0","score":0.{:06}}})"), head,
                    draw() % 20, draw() % 1'000'000);
    RETURN_IF_ERROR(producer.Send(predictions, {.value = prediction}));
    if (sent % 10 != 0) continue;
    const std::string label = fmt::format(FMT_COMPILE(R"({},"label":{}}})"), head, draw() % 2);
    RETURN_IF_ERROR(producer.Send(labels, {.value = label}));
  }
  return producer.Flush();
}

}  // namespace
}  // namespace hindsight

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const absl::Status status =
      hindsight::SendPaced(argv[1], argv[2], argv[3], std::stod(argv[4]), std::stoll(argv[5]));
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
