// Sketches as weighted values, which is all that a distance sees.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/sketch/number_sketch.h"

namespace hindsight {

struct Distribution {
  struct Atom {
    uint64_t key = 0;
    double rows = 0;
  };

  static Distribution Of(const NumberSketch& sketch);
  // The rows of a sketch whose columns are strata.
  static Distribution OfScores(const ScoreSketch& sketch, bool flagged_only);

  std::vector<Atom> atoms;  // By rising key.
  double rows = 0;
  double telling_rows = 0;  // Fewer than `rows` where a sample stands in for part of the shape.
  int level = 0;            // Of the sketch.
  bool sees_peaks = true;   // The atoms show what a crowded bucket holds.
};

// The rows that two distributions have at one value.
struct Point {
  double value = 0;
  double reference = 0;
  double current = 0;
};

// By rising value, and at one resolution, so that a difference is never the sketches' own.
std::vector<Point> Align(const Distribution& reference, const Distribution& current,
                         const ScoreScale& scale);

}  // namespace hindsight
