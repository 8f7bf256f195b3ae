// Where `init` and `check` look at a monitor's events: in files, or in samples of its topics.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "daemon/setup/profile.h"
#include "lib/decode/decoder.h"

namespace hindsight {

class EventSupply {
 public:
  // `ids` are those of the batch's events, as text. It returns whether it wants more.
  using Visitor = std::function<bool(const EventBatch& batch, std::span<const std::string> ids)>;

  virtual ~EventSupply() = default;

  virtual absl::StatusOr<StreamProfile> Profile(const MonitorSettings& monitor,
                                                StreamChoice stream) = 0;
  // Gives whether `visit` saw every event of that kind.
  virtual absl::StatusOr<bool> Visit(const MonitorSettings& monitor, EventKind kind,
                                     const Visitor& visit) = 0;
};

// Takes the values of --predictions and --labels, and rewrites those that name a pipe, which could
// otherwise be read only once.
absl::StatusOr<std::unique_ptr<EventSupply>> SupplyFromFiles(std::vector<std::string>& predictions,
                                                             std::vector<std::string>& labels);
absl::StatusOr<std::unique_ptr<EventSupply>> SupplyFromTopics(const Settings& settings);

}  // namespace hindsight
