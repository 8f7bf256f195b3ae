#pragma once

#include <string_view>
#include <vector>

#include "lib/base/bytes.h"
#include "lib/config/settings.h"
#include "lib/event/event.h"

namespace hindsight {

class CoMoments;
struct FeatureSketch;

// Mergeable summaries of the features of a set of predictions. Features go by name, so tallies
// counted under different configs merge.
//
// Invariant: once settled, its bytes depend on the set of predictions alone.
class FeatureTally {
 public:
  FeatureTally();
  FeatureTally(const FeatureTally&);
  FeatureTally(FeatureTally&&) noexcept;
  FeatureTally& operator=(const FeatureTally&);
  FeatureTally& operator=(FeatureTally&&) noexcept;
  ~FeatureTally();

  void Add(const MonitorSettings& settings, const EventBatch& batch, const Prediction& prediction);
  void Merge(const FeatureTally& other);
  // Call before reading or writing.
  void Settle();

  // Null when no row was counted with this feature.
  const FeatureSketch* Find(const Feature& feature) const;
  // One for each list of numeric features that has been in force.
  const std::vector<CoMoments>& moments() const { return moments_; }
  size_t memory_bytes() const;

  static void Members(const FeatureTally& self, ByteWriter& writer);
  static void Members(FeatureTally& self, ByteReader& reader);

 private:
  bool IsArrangedFor(const std::vector<Feature>& features) const;
  void ArrangeFor(const std::vector<Feature>& features);
  FeatureSketch& SketchOf(std::string_view path, bool numeric, size_t likely_place);
  CoMoments& MomentsOf(const std::vector<std::string>& paths);

  // While rows are added, the first `arranged_` sketches are in the config's order and the first
  // of the moments is the config's. Settling sorts both by name.
  std::vector<FeatureSketch> sketches_;
  std::vector<CoMoments> moments_;
  size_t arranged_ = 0;
};

}  // namespace hindsight
