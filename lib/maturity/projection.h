// A fresh window as it will be once its labels have come.
#pragma once

#include <span>
#include <vector>

#include "lib/maturity/nowcast.h"
#include "lib/maturity/weigh.h"

namespace hindsight {

class Projection {
 public:
  // `strata` and `rules` outlive it. `widening` applies to the missed positives.
  Projection(const Strata& strata, const LabelRules& rules, const Outlook& outlook,
             double widening);

  // With the labels to come handed out, and then weighed as mature rows are.
  Weighed Weigh() const;

  // Adds to each interval what is unknown of the labels to come: how many misses, how many catches,
  // and where their scores lie. These and the sampling error add in squares.
  void Widen(std::span<const Metric* const> metrics, std::span<Estimate> estimates) const;

 private:
  // Standard deviations away from the best estimate.
  struct Shift {
    double missed = 0;
    double caught = 0;
    double scores = 0;
  };

  struct Part {
    RowGroup group;
    GroupOutlook outlook;
    double silent = 0;
    bool revises = false;  // Positives to come may be rows now called negative.
    std::optional<double> amount;
    std::vector<double> chances;  // Along the axis.
    std::vector<double> places;   // Likewise: the standard score of each bucket among positives.
  };

  void Prepare(Part& part) const;
  Strata Shifted(Strata strata, Shift shift) const;
  bool Matters(bool flagged) const;

  const Strata& strata_;
  const LabelRules& rules_;
  double widening_;
  std::vector<Part> parts_;
};

}  // namespace hindsight
