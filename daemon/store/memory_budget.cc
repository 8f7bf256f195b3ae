#include "daemon/store/memory_budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace hindsight {
namespace {

// In doubles, so that no cap can overflow them.
constexpr double kKiB = 1024;
constexpr double kMiB = 1024 * kKiB;

constexpr double kProgram = 40 * kMiB;  // Code, stacks, batches and the buffers of merges.
constexpr double kShard = 6 * kMiB;     // Its Kafka clients and batches. One instance may hold all.
constexpr double kLeastShared = 12 * kMiB;   // To divide, however small the monitors.
constexpr double kMostUnsaved = 512 * kMiB;  // More would only lengthen a checkpoint's pause.
constexpr double kMostKafka = 128 * kMiB;

constexpr double kModelTally = 512 * kKiB;
constexpr double kSliceTally = 16 * kKiB;
constexpr double kFeatureTally = 64 * kKiB;
constexpr double kView = 4 * kKiB;  // As a value and as text.
constexpr double kBases = 4;

struct MonitorNeeds {
  double panes = 0;
  double report = 0;
};

MonitorNeeds NeedsOf(const MonitorSettings& monitor) {
  const auto count = [](const auto& list) { return static_cast<double>(list.size()); };
  const double classes = std::max(1.0, count(monitor.classes));
  const double values = count(monitor.slices) * static_cast<double>(monitor.caps.slice_values);
  return {.panes = classes * (kModelTally + values * kSliceTally) +
                   count(monitor.features) * kFeatureTally,
          .report = classes * (1 + values) * count(monitor.windows) * kBases * kView};
}

}  // namespace

absl::StatusOr<MemoryBudget> DivideMemory(const Settings& settings, EventSource source) {
  MonitorNeeds needs;
  for (const MonitorSettings& monitor : settings.monitors) {
    const MonitorNeeds own = NeedsOf(monitor);
    needs.panes += own.panes;
    needs.report = std::max(needs.report, own.report);
  }
  const auto memory = static_cast<double>(settings.memory);
  const bool sharded = settings.cluster && source == EventSource::kKafka;
  const double shards = sharded ? static_cast<double>(settings.kafka.shards) * kShard : 0;
  const double shared = memory - kProgram - shards - needs.panes - needs.report;
  if (shared < kLeastShared) {
    return absl::InvalidArgumentError(fmt::format(
        "memory: {:.0f}MiB cannot hold the newest panes and one model's report. Set `memory` to "
        "{:.0f}MiB or more, or have fewer slices, slice values, classes or windows",
        std::floor(memory / kMiB), std::ceil((memory - shared + kLeastShared) / kMiB)));
  }

  const double kafka = source == EventSource::kKafka ? std::min(0.14 * shared, kMostKafka) : 0;
  const double unsaved = std::min(0.28 * shared, kMostUnsaved);
  const double block_cache = 0.06 * shared;
  const double reports = 0.12 * shared;
  // A seventh stays free for what a checkpoint encodes and for the allocator's waste.
  const double filters = shared * 6 / 7 - kafka - unsaved - block_cache - reports;
  return MemoryBudget{.kafka_buffers = static_cast<size_t>(kafka),
                      .unsaved = static_cast<size_t>(needs.panes + unsaved),
                      .filters = static_cast<size_t>(filters),
                      .block_cache = static_cast<size_t>(block_cache),
                      .reports = static_cast<size_t>(needs.report + reports)};
}

}  // namespace hindsight
