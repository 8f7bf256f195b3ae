// A rate that holds for a while and then jumps, seen through Poisson counts: a product partition
// model (Barry and Hartigan 1992) with gamma priors, each centred on the rate before its jump.
// The sum over partitions is exact, so nothing is drawn at random. Time is quadratic in the blocks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hindsight {

struct Moments {
  double mean = 0;
  double variance = 0;
};

// Rows of neighbouring times, oldest block first.
struct RateBlock {
  double days = 1;     // Since the block before began.
  double labels = 0;   // That have come.
  double due = 0;      // Rows, times the share of their labels that should have come.
  double waiting = 0;  // Rows, times the rest.
};

// Jumps a day, of a rate that mostly holds and of one that wanders.
inline constexpr double kRareJumps = 0.02;
inline constexpr double kFrequentJumps = 0.2;

class RatePosterior {
 public:
  // `dispersion` labels are as informative as one independent label. `usual_rate` is positive.
  RatePosterior(std::span<const RateBlock> blocks, double usual_rate, double dispersion,
                double jumps_per_day = kRareJumps);

  // Of the counts, to compare ways of scaling the same rows.
  double log_evidence() const { return log_evidence_; }
  // The labels still to come in the blocks from `first` up to `end`.
  Moments ToCome(size_t first, size_t end) const;
  // The mean rate in each block.
  std::vector<double> Rates() const;

 private:
  // A run of blocks at one rate, given the counts up to its end and that it ends there.
  struct Run {
    double chance = 0;
    Moments rate;
  };

  // By their first block.
  std::span<const Run> RunsEndingAt(size_t last) const {
    return {runs_.data() + last * (last + 1) / 2, last + 1};
  }

  std::vector<Run> runs_;
  std::vector<double> waiting_before_;
  double dispersion_;
  double log_evidence_ = 0;
};

}  // namespace hindsight
