// Two models on the same rows. Every change is the second minus the first.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "lib/stats/rates.h"

namespace hindsight {

// The rows of one class.
struct PairedClass {
  std::array<std::array<Count, 2>, 2> by_flags;  // [first flagged][second flagged]
  Count rose;
  Count fell;
  Count level;
  LossSums shift;  // Of the probability.
  LossSums brier_change;

  Count all() const { return rose + fell + level; }
};

// Rows whose score under each model lies within a run of that model's buckets.
struct JointBucket {
  struct Run {
    size_t begin = 0;
    size_t end = 0;
  };
  std::array<Run, 2> runs;
  bool positive = false;
  Count rows;
};

struct PairedTable {
  PairedClass positives;
  PairedClass negatives;
  std::array<Table, 2> models;  // The buckets of each over these rows.
  std::vector<JointBucket> joint;
  bool probability = true;
};

// A difference, and the test that it is 0.
struct PairedChange {
  Estimate estimate;
  std::optional<double> z;
  std::optional<double> p;
};

// DeLong's paired test. Covariance within a joint bucket is lost, which errs toward a wider
// interval for models that agree.
PairedChange AucChange(const PairedTable& table);

// McNemar's exact test within one class, with the interval of Bonett and Price (2012).
PairedChange RecallChange(const PairedTable& table);
PairedChange SpecificityChange(const PairedTable& table);

PairedChange BrierChange(const PairedTable& table);

// Pencina and others (2008, 2011). `Nri` counts moves across the threshold, `ContinuousNri` any.
PairedChange Idi(const PairedTable& table);
PairedChange Nri(const PairedTable& table);
PairedChange ContinuousNri(const PairedTable& table);

// The cells of a rule that flags a row when `flags(first flagged, second flagged)`.
Confusion Combined(const PairedTable& table, bool (*flags)(bool, bool));

}  // namespace hindsight
