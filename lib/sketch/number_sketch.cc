#include "lib/sketch/number_sketch.h"

#include <algorithm>
#include <iterator>

namespace hindsight {

void NumberSketch::Merge(const NumberSketch& other) {
  histogram_.Merge(other.histogram_);
  lowest_ = std::min(lowest_, other.lowest_);
  highest_ = std::max(highest_, other.highest_);
  std::ranges::copy_if(other.sample_, std::back_inserter(sample_),
                       [&](const Draw& draw) { return draw.lot <= last_lot_; });
  if (sample_.size() >= 2 * kSampleSize) TrimSample();
}

void NumberSketch::Settle() {
  histogram_.Settle();
  // A copy leaves behind the room that was kept for adding.
  if (histogram_.memory_bytes() > histogram_.entries().size_bytes())
    histogram_ = ScoreSketch(histogram_);
  if (sample_.size() > kSampleSize) TrimSample();
  if (!std::ranges::is_sorted(sample_)) std::ranges::sort(sample_);
  sample_.shrink_to_fit();
}

void NumberSketch::TrimSample() {
  std::ranges::nth_element(sample_, sample_.begin() + kSampleSize - 1);
  sample_.resize(kSampleSize);
  last_lot_ = sample_.back().lot;
}

}  // namespace hindsight
