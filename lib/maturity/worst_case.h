// The least and the most that a metric can be, whatever the outcomes of the unknown rows
// (Manski's bounds). They leave sampling error out.
#pragma once

#include <array>

#include "lib/maturity/weigh.h"

namespace hindsight {

class WorstCase {
 public:
  // Both outlive this.
  WorstCase(const Table& table, const Unknowns& unknowns);

  // Only `lower` and `upper` are set, each where there is one.
  Estimate Bounds(const Metric& metric) const;

 private:
  Estimate OverCorners(const Metric& metric) const;
  Estimate AucBounds() const;

  const Table& table_;
  const Unknowns& unknowns_;
  // With no buckets: the unknown flagged rows all positive or all negative, and likewise the
  // others.
  std::array<Table, 4> corners_;
};

// Stretches `estimate`'s interval over another.
void Cover(Estimate& estimate, const Estimate& other);

// All of a table that a `from_cells` metric reads.
Table WithoutBuckets(const Table& table);

}  // namespace hindsight
