#include "lib/maturity/change_points.h"

#include <algorithm>
#include <cmath>

namespace hindsight {
namespace {

constexpr double kJumpShape = 2.5;  // A jump's spread is about 60% of the rate.
constexpr double kPull = 0.05;      // Of a jump's centre, towards the usual rate.

// Stirling's series but for its constant, which cancels. Good to 1e-4 from 2 on, and cheap enough
// for the quadratic loop below.
double LogGamma(double x) { return (x - 0.5) * std::log(x) - x + 1 / (12 * x); }

// A run that may still be going on: its gamma posterior, and its log chance apart from that.
struct OpenRun {
  double shape = 0;
  double exposure = 0;
  double log_prior = 0;
  double log_gamma = LogGamma(shape);
};

}  // namespace

RatePosterior::RatePosterior(std::span<const RateBlock> blocks, double usual_rate,
                             double dispersion, double jumps_per_day)
    : waiting_before_(1), dispersion_(dispersion) {
  runs_.reserve(blocks.size() * (blocks.size() + 1) / 2);
  waiting_before_.reserve(blocks.size() + 1);
  std::vector<OpenRun> open;
  open.reserve(blocks.size());
  double rate = usual_rate;
  double log_of_exposures = 0;
  for (const RateBlock& block : blocks) {
    waiting_before_.push_back(waiting_before_.back() + block.waiting);
    const double log_no_jump = -jumps_per_day * block.days;
    const double log_jump = open.empty() ? 0 : std::log(-std::expm1(log_no_jump));
    for (OpenRun& run : open) run.log_prior += log_no_jump;
    const double exposure = kJumpShape / rate;
    open.push_back(
        {kJumpShape, exposure,
         log_evidence_ + log_jump + kJumpShape * std::log(exposure) - LogGamma(kJumpShape)});

    double best = -HUGE_VAL;
    for (OpenRun& run : open) {
      run.shape += block.labels / dispersion;
      if (block.labels != 0) run.log_gamma = LogGamma(run.shape);
      run.exposure += block.due / dispersion;
      const double mean = run.shape / run.exposure;
      runs_.push_back({run.log_prior + run.log_gamma - run.shape * std::log(run.exposure),
                       {mean, mean / run.exposure}});
      best = std::max(best, runs_.back().chance);
    }
    const std::span<Run> ending = std::span(runs_).last(open.size());
    double total = 0;
    for (Run& run : ending) total += run.chance = std::exp(run.chance - best);
    rate = 0;
    for (Run& run : ending) rate += (run.chance /= total) * run.rate.mean;
    rate = std::lerp(rate, usual_rate, kPull);
    log_evidence_ = best + std::log(total);
    if (block.due > 0) log_of_exposures += block.labels / dispersion * std::log(block.due);
  }
  log_evidence_ += log_of_exposures;
}

Moments RatePosterior::ToCome(size_t first, size_t end) const {
  // The mean and mean square of the expected count before each block, were a run to start there.
  const size_t blocks = waiting_before_.size() - 1;
  std::vector<double> means(blocks + 1);
  std::vector<double> squares(blocks + 1);
  for (size_t last = first; last < blocks; ++last) {
    const std::span<const Run> runs = RunsEndingAt(last);
    const double through = waiting_before_[std::min(last + 1, end)];
    for (size_t start = 0; start <= last; ++start) {
      const auto& [chance, rate] = runs[start];
      const double waiting = through - waiting_before_[std::clamp(start, first, end)];
      const double mean = rate.mean * waiting;
      means[last + 1] += chance * (means[start] + mean);
      squares[last + 1] += chance * (squares[start] + (2 * means[start] + mean) * mean +
                                     rate.variance * waiting * waiting);
    }
  }
  const double mean = means.back();
  return {mean, std::max(squares.back() - mean * mean, 0.0) + dispersion_ * mean};
}

std::vector<double> RatePosterior::Rates() const {
  const size_t blocks = waiting_before_.size() - 1;
  std::vector<double> rates(blocks);
  std::vector<double> ends_before(blocks + 1);
  ends_before.back() = 1;
  for (size_t last = blocks; last-- > 0;) {
    const std::span<const Run> runs = RunsEndingAt(last);
    double covering = 0;
    for (size_t start = 0; start <= last; ++start) {
      const double chance = ends_before[last + 1] * runs[start].chance;
      ends_before[start] += chance;
      covering += chance * runs[start].rate.mean;
      rates[start] += covering;
    }
  }
  return rates;
}

}  // namespace hindsight
