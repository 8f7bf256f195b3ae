#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/sketch/score_scale.h"
#include "lib/sketch/score_sketch.h"

namespace hindsight {

// The values of a numeric feature: a histogram of their bits, their extremes, and a sample.
//
// The histogram adapts to any offset and scale, but one bucket can swallow a tie or a narrow peak
// among spread values. The sample shows what such a bucket holds. It is the rows with the lowest
// lots, where a lot is a hash of the row's id, so it too is the same in any order of arrival.
// Memory: at most 80 kB once settled.
class NumberSketch {
 public:
  static constexpr uint32_t kBuckets = 4096;
  static constexpr size_t kSampleSize = 1024;

  struct Draw {
    uint32_t lot = 0;
    uint64_t key = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the generated comparison with 0.
    friend auto operator<=>(const Draw&, const Draw&) = default;
    static void Members(auto& self, auto& archive) {
      archive(Verbatim{self.lot}, Verbatim{self.key});
    }
  };

  // Between values and keys.
  static ScoreScale Scale() { return ScoreScale({.probability = false}); }

  void Add(double value, uint32_t lot) {
    const uint64_t key = Scale().Key(value);
    histogram_.Add(key, 0, 1);
    lowest_ = std::min(lowest_, key);
    highest_ = std::max(highest_, key);
    if (lot > last_lot_) return;
    sample_.push_back({lot, key});
    if (sample_.size() >= 2 * kSampleSize) TrimSample();
  }
  void Merge(const NumberSketch& other);
  void Settle();

  const ScoreSketch& histogram() const { return histogram_; }
  std::span<const Draw> sample() const { return sample_; }
  uint64_t lowest_key() const { return lowest_; }
  uint64_t highest_key() const { return highest_; }
  size_t memory_bytes() const {
    return histogram_.memory_bytes() + sample_.capacity() * sizeof(Draw);
  }

  static void Members(auto& self, auto& archive) {
    archive(self.histogram_, self.lowest_, self.highest_, self.sample_);
  }

 private:
  void TrimSample();

  ScoreSketch histogram_{kBuckets};
  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
  std::vector<Draw> sample_;
  uint32_t last_lot_ = UINT32_MAX;  // No higher lot can enter the sample.
};

}  // namespace hindsight
