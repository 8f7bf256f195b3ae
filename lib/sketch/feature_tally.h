#pragma once

#include "lib/config/settings.h"
#include "lib/event/event.h"

namespace hindsight {

// Mergeable summaries of the features of a set of predictions.
class FeatureTally {
 public:
  void Add(const MonitorSettings&, const EventBatch&, const Prediction&) {}
  void Merge(const FeatureTally&) {}
  void Settle() {}
  size_t memory_bytes() const { return 0; }

  static void Members(auto&, auto&) {}
};

}  // namespace hindsight
