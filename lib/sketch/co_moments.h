#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/bytes.h"

namespace hindsight {

// A value in fixed point on a scale that is linear up to 1 and logarithmic beyond: a piecewise
// linear sign(x) log2(1 + |x|). It fits every double, tames heavy tails, and still tells apart
// values near 1e9 that differ by 0.001.
inline int64_t SignedLog(double value) {
  const int64_t size =
      (std::bit_cast<int64_t>(1 + std::abs(value)) - std::bit_cast<int64_t>(1.0)) >> 10;
  return value < 0 ? -size : size;
}

// Sums over the rows that have both of two values, x and y. They are exact modulo 2^128, so
// centring them afterwards loses nothing, however large the means.
struct CrossSums {
  int64_t rows = 0;
  Int128 x = 0;
  Int128 y = 0;
  Int128 xx = 0;
  Int128 yy = 0;
  Int128 xy = 0;

  struct Centred {
    double variance_x = 0;
    double variance_y = 0;
    double covariance = 0;
  };

  CrossSums& operator+=(const CrossSums& other);
  Centred Centre() const;  // Needs a row.
};

// The sums behind the correlations among a list of numeric features, by SignedLog.
class CoMoments {
 public:
  static constexpr size_t kMostFeatures = 16;

  struct Row {
    std::array<int64_t, kMostFeatures> values{};  // 0 where absent.
    uint32_t absent = 0;                          // A bit for each feature.
  };

  explicit CoMoments(std::vector<std::string> paths = {});

  void Add(const Row& row);
  void Merge(const CoMoments& other);  // Of the same features.

  // All zero unless both features are here.
  CrossSums Pair(const std::string& x, const std::string& y) const;
  const std::vector<std::string>& paths() const { return paths_; }
  size_t memory_bytes() const;

  static void Members(const CoMoments& self, ByteWriter& writer);
  static void Members(CoMoments& self, ByteReader& reader);

 private:
  struct Powers {
    int64_t rows = 0;
    Int128 sum = 0;
    Int128 squares = 0;

    void Add(int64_t value);
    void Merge(const Powers& other);
    static void Members(auto& self, auto& archive) { archive(self.rows, self.sum, self.squares); }
  };

  // Feature i over the rows that have feature j too.
  Powers Beside(size_t i, size_t j) const;

  std::vector<std::string> paths_;
  // At (i, i), feature i over all its rows; at (i, j), over those that lack feature j. Complete
  // rows, the usual kind, then touch only the diagonal.
  std::vector<Powers> powers_;
  std::vector<Int128> products_;  // For each i, for each j < i.
};

}  // namespace hindsight
