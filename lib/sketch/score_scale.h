#pragma once

#include <bit>
#include <cstdint>

#include "lib/config/settings.h"

namespace hindsight {

// Maps scores to 64-bit keys, one to one, so that a higher key is always more likely positive.
//
// A raw score's key is its bits in numeric order. A probability's is the bits of p up to one half
// and the mirrored bits of 1 - p above it: a piecewise linear logit that needs no logarithm and
// resolves 0.9999 as finely as 0.0001.
class ScoreScale {
 public:
  explicit ScoreScale(ScoreSettings settings) : settings_(settings) {}

  uint64_t Key(double score) const {
    score += 0.0;  // Minus zero is zero.
    if (settings_.probability) return Orient(score <= 0.5 ? Bits(score) : kOne - Bits(1 - score));
    return Orient(score < 0 ? ~Bits(score) : Bits(score) | kSign);
  }

  // The score, as it would be sent, that has this key or the nearest one.
  double Score(uint64_t key) const;

  // A score as it ranks: the probability of a positive, or the raw score with the direction's sign.
  double Oriented(double score) const {
    if (settings_.higher_is_positive) return score;
    return settings_.probability ? 1 - score : -score;
  }

  bool Reaches(double score, double cutoff) const {
    return settings_.higher_is_positive ? score >= cutoff : score <= cutoff;
  }
  bool probability() const { return settings_.probability; }

 private:
  static constexpr uint64_t kSign = uint64_t{1} << 63;
  static constexpr uint64_t kHalf = std::bit_cast<uint64_t>(0.5);
  static constexpr uint64_t kOne = 2 * kHalf;

  static uint64_t Bits(double value) { return std::bit_cast<uint64_t>(value); }
  uint64_t Orient(uint64_t key) const {
    if (settings_.higher_is_positive) return key;
    return settings_.probability ? kOne - key : ~key;
  }

  ScoreSettings settings_;
};

}  // namespace hindsight
