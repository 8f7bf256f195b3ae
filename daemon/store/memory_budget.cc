#include "daemon/store/memory_budget.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>

#include "lib/window/pane_layout.h"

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
constexpr double kIndexEntry = 256;  // Of a pane, in the engine and in the snapshots in use.
// In the scrape, in the next one, and in a report as gzip.
constexpr double kWindowText = 16 * kKiB;

struct MonitorNeeds {
  double panes = 0;
  double index = 0;
  double report = 0;
};

// Of one model, with as many slice values as its cap allows.
MonitorNeeds NeedsOf(const MonitorSettings& monitor) {
  const Time now{};
  PaneLayout layout;
  layout.Advance(monitor, now, kNever);
  const auto panes_from = [&](Time start) {
    double panes = 0;
    for (; start <= now; start = layout.EndOf(start)) ++panes;
    return panes;
  };
  const auto count = [](const auto& list) { return static_cast<double>(list.size()); };
  const double classes = std::max(1.0, count(monitor.classes));
  const double values = count(monitor.slices) * static_cast<double>(monitor.caps.slice_values);
  const double panes =
      panes_from(layout.history_from()) + values * panes_from(layout.details_from());
  return {.panes = classes * (kModelTally + values * kSliceTally) +
                   count(monitor.features) * kFeatureTally,
          .index = classes * panes * kIndexEntry,
          .report = classes * (1 + values) * count(monitor.windows) * kWindowText};
}

// A run over files prints one monitor's report at a time, and its index is only as long as they
// are.
MonitorNeeds NeedsOfAll(const Settings& settings, bool serves) {
  MonitorNeeds needs;
  for (const MonitorSettings& monitor : settings.monitors) {
    const MonitorNeeds own = NeedsOf(monitor);
    needs.panes += own.panes;
    needs.index += serves ? own.index : 0;
    needs.report = serves ? needs.report + own.report : std::max(needs.report, own.report);
  }
  return needs;
}

}  // namespace

absl::StatusOr<MemoryBudget> DivideMemory(const Settings& settings, EventSource source) {
  const bool serves = source == EventSource::kKafka;
  const MonitorNeeds needs = NeedsOfAll(settings, serves);
  const auto memory = static_cast<double>(settings.memory);
  const bool sharded = settings.cluster && serves;
  const double shards = sharded ? static_cast<double>(settings.kafka.shards) * kShard : 0;
  const double shared = memory - kProgram - shards - needs.panes - needs.index - needs.report;
  if (shared < kLeastShared) {
    return absl::InvalidArgumentError(fmt::format(
        "memory: {:.0f}MiB cannot hold the monitors' panes and reports. Set `memory` to "
        "{:.0f}MiB or more, lower `caps.slice_values`, or have fewer slices, classes or windows",
        std::floor(memory / kMiB), std::ceil((memory - shared + kLeastShared) / kMiB)));
  }

  const double kafka = serves ? std::min(0.14 * shared, kMostKafka) : 0;
  const double unsaved = std::min(0.28 * shared, kMostUnsaved);
  const double block_cache = 0.06 * shared;
  const double reports = 0.12 * shared;
  // A seventh stays free for what a checkpoint encodes and for the allocator's waste.
  const double filters = shared * 6 / 7 - kafka - unsaved - block_cache - reports;
  // The engine counts its changed panes twice, but a scrape and a report may each hold older ones.
  const double panes = serves ? needs.panes / 2 : needs.panes;
  return MemoryBudget{.kafka_buffers = static_cast<size_t>(kafka),
                      .unsaved = static_cast<size_t>(panes + unsaved),
                      .filters = static_cast<size_t>(filters),
                      .block_cache = static_cast<size_t>(block_cache),
                      .reports = static_cast<size_t>(needs.report + reports)};
}

void ReturnLargeBlocksWhenFreed() {
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

}  // namespace hindsight
