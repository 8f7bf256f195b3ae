// The engine over files.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/files/event_reader.h"
#include "lib/analysis/entity_review.h"
#include "lib/engine/engine.h"

namespace hindsight {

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
  std::map<size_t, EntityReview> entities;  // By place, of the monitors that review them.
};

absl::StatusOr<Replayed> Replay(const ReplayPlan& plan);

}  // namespace hindsight
