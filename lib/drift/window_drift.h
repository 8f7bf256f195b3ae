// The drift of one model's windows, read from a snapshot.
#pragma once

#include <optional>
#include <string>

#include "lib/drift/drift.h"
#include "lib/drift/reference.h"
#include "lib/engine/snapshot.h"

namespace hindsight {

struct WindowDrift : ProfileDrift {
  std::string model;
  Window window;
  ChosenReference reference;
  std::optional<double> volume_ratio;  // Rows a day, over the reference's.
};

// Reads a fixed reference once for all the windows. `monitor` outlives it.
class ModelDrift {
 public:
  ModelDrift(const MonitorSnapshot& monitor, std::string model);

  absl::StatusOr<WindowDrift> Of(const Window& window);

 private:
  absl::StatusOr<const Profile*> ReferenceProfile(const ChosenReference& reference);
  std::optional<double> VolumeRatio(const WindowDrift& drift, Span window) const;

  const MonitorSnapshot& monitor_;
  std::string model_;
  std::optional<Span> read_span_;
  Profile read_profile_;
};

}  // namespace hindsight
