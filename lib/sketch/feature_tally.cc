#include "lib/sketch/feature_tally.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "lib/sketch/co_moments.h"
#include "lib/sketch/feature_sketch.h"

namespace hindsight {
namespace {

bool IsSketchOf(const FeatureSketch& sketch, std::string_view path, bool numeric) {
  return sketch.numeric == numeric && sketch.path == path;
}

}  // namespace

FeatureTally::FeatureTally() = default;
FeatureTally::FeatureTally(const FeatureTally&) = default;
FeatureTally::FeatureTally(FeatureTally&&) noexcept = default;
FeatureTally& FeatureTally::operator=(const FeatureTally&) = default;
FeatureTally& FeatureTally::operator=(FeatureTally&&) noexcept = default;
FeatureTally::~FeatureTally() = default;

void FeatureTally::Add(const MonitorSettings& settings, const EventBatch& batch,
                       const Prediction& prediction) {
  if (settings.features.empty()) return;
  if (!IsArrangedFor(settings.features)) ArrangeFor(settings.features);

  const auto lot = static_cast<uint32_t>(prediction.id.low >> 32);
  CoMoments::Row row;
  size_t numerics = 0;
  for (size_t i = 0; i < arranged_; ++i) {
    FeatureSketch& sketch = sketches_[i];
    const FeatureValue& value = batch.features[prediction.first_feature + i];
    switch (value.kind) {
      case FeatureValue::Kind::kMissing:
        ++sketch.missing;
        break;
      case FeatureValue::Kind::kWrongType:
        ++sketch.wrong_type;
        break;
      case FeatureValue::Kind::kNumber:
        sketch.numbers.Add(value.number, lot);
        break;
      case FeatureValue::Kind::kCategory:
        sketch.categories.Add(batch.View(value.category), lot, settings.caps.categories);
        break;
    }
    if (!sketch.numeric || numerics == CoMoments::kMostFeatures) continue;
    if (value.kind == FeatureValue::Kind::kNumber) {
      row.values[numerics] = SignedLog(value.number);
    } else {
      row.absent |= 1U << numerics;
    }
    ++numerics;
  }
  if (numerics > 1) moments_.front().Add(row);
}

void FeatureTally::Merge(const FeatureTally& other) {
  for (size_t i = 0; i < other.sketches_.size(); ++i) {
    const FeatureSketch& from = other.sketches_[i];
    FeatureSketch& into = SketchOf(from.path, from.numeric, i);
    into.missing += from.missing;
    into.wrong_type += from.wrong_type;
    into.numbers.Merge(from.numbers);
    into.categories.Merge(from.categories);
  }
  for (const CoMoments& from : other.moments_) MomentsOf(from.paths()).Merge(from);
}

void FeatureTally::Settle() {
  arranged_ = 0;
  for (FeatureSketch& sketch : sketches_) sketch.numbers.Settle();
  std::ranges::sort(sketches_, {}, [](const FeatureSketch& sketch) {
    return std::tie(sketch.path, sketch.numeric);
  });
  std::ranges::sort(moments_, {}, &CoMoments::paths);
}

const FeatureSketch* FeatureTally::Find(const Feature& feature) const {
  const auto found = std::ranges::find_if(sketches_, [&](const FeatureSketch& sketch) {
    return IsSketchOf(sketch, feature.path, feature.numeric);
  });
  return found == sketches_.end() ? nullptr : &*found;
}

size_t FeatureTally::memory_bytes() const {
  size_t bytes = sketches_.capacity() * sizeof(FeatureSketch);
  for (const FeatureSketch& sketch : sketches_) {
    bytes += sketch.numbers.memory_bytes() + sketch.categories.memory_bytes();
  }
  for (const CoMoments& moments : moments_) bytes += moments.memory_bytes();
  return bytes;
}

void FeatureTally::Members(const FeatureTally& self, ByteWriter& writer) {
  writer(self.sketches_, self.moments_);
}

void FeatureTally::Members(FeatureTally& self, ByteReader& reader) {
  self = {};
  reader(self.sketches_, self.moments_);
}

bool FeatureTally::IsArrangedFor(const std::vector<Feature>& features) const {
  return arranged_ == features.size() &&
         std::equal(features.begin(), features.end(), sketches_.begin(),
                    [](const Feature& feature, const FeatureSketch& sketch) {
                      return IsSketchOf(sketch, feature.path, feature.numeric);
                    });
}

void FeatureTally::ArrangeFor(const std::vector<Feature>& features) {
  std::vector<std::string> correlated;
  for (size_t i = 0; i < features.size(); ++i) {
    FeatureSketch& sketch = SketchOf(features[i].path, features[i].numeric, i);
    if (&sketch != &sketches_[i]) std::swap(sketch, sketches_[i]);
    if (features[i].numeric && correlated.size() < CoMoments::kMostFeatures) {
      correlated.push_back(features[i].path);
    }
  }
  if (correlated.size() > 1) {
    CoMoments& moments = MomentsOf(correlated);
    if (&moments != moments_.data()) std::swap(moments, moments_.front());
  }
  arranged_ = features.size();
}

FeatureSketch& FeatureTally::SketchOf(std::string_view path, bool numeric, size_t likely_place) {
  if (likely_place < sketches_.size() && IsSketchOf(sketches_[likely_place], path, numeric))
    return sketches_[likely_place];
  for (FeatureSketch& sketch : sketches_) {
    if (IsSketchOf(sketch, path, numeric)) return sketch;
  }
  return sketches_.emplace_back(FeatureSketch{.path = std::string(path), .numeric = numeric});
}

CoMoments& FeatureTally::MomentsOf(const std::vector<std::string>& paths) {
  const auto found = std::ranges::find(moments_, paths, &CoMoments::paths);
  return found != moments_.end() ? *found : moments_.emplace_back(paths);
}

}  // namespace hindsight
