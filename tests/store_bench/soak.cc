// A simulated year through the engine and the disk store, with a checkpoint each simulated hour.
// Usage: store_soak FOLDER PREDICTIONS_AN_HOUR. Prints memory and disk for each month.
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "daemon/store/state_folder.h"
#include "lib/engine/engine.h"

namespace hindsight {
namespace {

constexpr Time kStart{20'000 * kDay};
constexpr int kHours = 360 * 24;
constexpr int kLongestDelayHours = 30 * 24;

Settings SoakSettings() {
  Settings settings;
  settings.memory = 256 << 20;
  MonitorSettings& monitor = settings.monitors.emplace_back();
  monitor.threshold = 0.5;
  monitor.slices = {"country"};
  monitor.labels.horizon = 60 * kDay;
  return settings;
}

// An hour's predictions, and a twentieth as many labels for those of the past month.
void FillHour(int hour, int rows, std::mt19937_64& random, EventBatch& batch) {
  const auto key = [&](int64_t of_hour, uint64_t row) {
    return MakeRowKey(0, std::to_string(of_hour * rows + row));
  };
  batch.Clear();
  for (int row = 0; row < rows; ++row) {
    const Time time = kStart + hour * kHour + row * kHour / rows;
    batch.predictions.push_back({.id = key(hour, row),
                                 .time = time,
                                 .score = std::generate_canonical<double, 53>(random),
                                 .first_slice = static_cast<uint32_t>(row)});
    batch.slices.push_back(batch.Keep(std::to_string(random() % 20)));
    if (row % 20 != 0) continue;
    const int earlier = hour - static_cast<int>(random() % kLongestDelayHours);
    batch.labels.push_back({key(std::max(earlier, 0), random() % rows), time, Verdict::kPositive});
  }
}

int64_t ResidentMiB() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE) >> 20;
}

absl::Status Soak(const std::string& path, int rows) {
  const Settings settings = SoakSettings();
  ASSIGN_OR_RETURN(const MemoryBudget budget, DivideMemory(settings, EventSource::kKafka));
  ASSIGN_OR_RETURN(const StateFolder folder, StateFolder::Open(path, budget));
  ASSIGN_OR_RETURN(const auto store, folder.OpenStore());
  ASSIGN_OR_RETURN(const auto engine, Engine::Open(settings.monitors, *store));

  fmt::print("| Day | Predictions | Rows on disk | Peak disk, MiB | Peak memory, MiB |\n");
  fmt::print("|---|---|---|---|---|\n");
  std::mt19937_64 random(1);
  EventBatch batch;
  int64_t disk = 0;
  int64_t memory = 0;
  for (int hour = 1; hour <= kHours; ++hour) {
    const Time now = kStart + hour * kHour;
    FillHour(hour - 1, rows, random, batch);
    engine->Advance(now);
    RETURN_IF_ERROR(engine->Apply(0, batch, {.wall = now}));
    RETURN_IF_ERROR(engine->Checkpoint());
    disk = std::max(disk, folder.usage().bytes >> 20);
    memory = std::max(memory, ResidentMiB());
    if (hour % (30 * 24) != 0) continue;
    fmt::print("| {} | {} | {} | {} | {} |\n", hour / 24, int64_t{hour} * rows, folder.usage().rows,
               std::exchange(disk, 0), std::exchange(memory, 0));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace hindsight

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const absl::Status status = hindsight::Soak(argv[1], std::stoi(argv[2]));
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
