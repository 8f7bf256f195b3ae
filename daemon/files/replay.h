// The engine over files.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/files/event_reader.h"
#include "lib/engine/engine.h"

namespace hindsight {

// Applies the files to the engine's monitor at `place`, which has the settings `monitor`. Nothing
// expires. `after_batch` is the moment for a checkpoint, and may be null.
absl::Status FeedEngine(Engine& engine, size_t place, const MonitorSettings& monitor,
                        const std::vector<EventFile>& files, const Admission& admission,
                        const std::function<absl::Status()>& after_batch);

struct ReplayPlan {
  Settings settings;  // Every monitor in it reads the files.
  std::vector<std::string> predictions;
  std::vector<std::string> labels;  // FILE or SOURCE=FILE.
  std::optional<Time> as_of;        // None: a millisecond after the latest event.
};

struct Replayed {
  std::unique_ptr<Store> store;
  std::unique_ptr<Engine> engine;
  Snapshot snapshot;
};

absl::StatusOr<Replayed> Replay(const ReplayPlan& plan);

}  // namespace hindsight
