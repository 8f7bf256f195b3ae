// Decoded events of one monitor, packed small and read back without parsing.
#pragma once

#include <string_view>

#include "lib/base/bytes.h"
#include "lib/config/settings.h"
#include "lib/event/event.h"

namespace hindsight {

class EventPack {
 public:
  // One with more text than a Kafka record takes becomes a reject.
  void Add(const MonitorSettings& monitor, const EventBatch& batch, const Prediction& prediction);
  void Add(const Label& label);
  void Add(const Reject& reject);
  // Of the next event. It is worth its bytes only where the engine is likely to reject that.
  void Add(const Origin& origin);

  std::string_view bytes() const { return writer_.bytes(); }
  void Clear();

 private:
  ByteWriter writer_;
  Time last_{};
};

// Refills `batch`. Its origins point into `bytes`.
absl::Status UnpackEvents(std::string_view bytes, const MonitorSettings& monitor,
                          EventBatch& batch);

}  // namespace hindsight
