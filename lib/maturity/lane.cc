#include "lib/maturity/lane.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "lib/stats/intervals.h"

namespace hindsight {
namespace {

// One delay curve and one guess at how the rate moves.
struct Variant {
  const DelayCurve* curve;
  std::span<const double> ratios;
  std::vector<double> shares;  // By cohort: of its labels, those due.
  std::optional<RatePosterior> posterior;
  double weight = 1;

  double Ratio(size_t cohort) const { return ratios.empty() ? 1 : ratios[cohort]; }
};

class LaneFit {
 public:
  LaneFit(const Lane& lane, std::span<const CohortRange> ranges)
      : lane_(lane),
        end_(lane.history.CohortFrom(lane.now)),
        rows_(lane.group.rows),
        at_clock_(end_),
        by_now_(end_) {
    if (const auto found = lane.group.labels.find(lane.kind); found != lane.group.labels.end()) {
      for (size_t i = 0; i < end_; ++i) {
        at_clock_[i] = found->second[i].Before(lane.delay.longest().clock());
        by_now_[i] = found->second[i].Before(lane.now);
      }
    }
    ChooseBlocks(ranges);
    WeighRowsByWeekday();
    ChooseJumpRate();
  }

  LaneNowcast Run(std::span<const RateGuess> guesses, std::span<const CohortRange> ranges) const {
    const std::vector<Variant> variants = FitVariants(guesses);
    LaneNowcast nowcast = {.rates = std::vector<double>(end_),
                           .to_come = std::vector<double>(end_)};
    std::vector<double> due(by_now_);
    std::fill(due.begin() + starts_.front(), due.end(), 0);
    for (const Variant& variant : variants) {
      const std::vector<double> rates = variant.posterior->Rates();
      for (size_t block = 0; block < rates.size(); ++block) {
        for (size_t i = starts_[block]; i < starts_[block + 1]; ++i) {
          const double rate = variant.weight * rates[block] * variant.Ratio(i);
          nowcast.rates[i] += rate;
          due[i] += rate * rows_[i] * variant.shares[i];
          nowcast.to_come[i] += rate * rows_[i] * (1 - variant.shares[i]);
        }
      }
    }
    for (const CohortRange& range : ranges) nowcast.outlooks.push_back(Pool(variants, due, range));
    return nowcast;
  }

 private:
  // The cohorts that are not yet complete, and a month before them. Older ones join in longer
  // blocks, which bounds the work; a block never spans the edge of a range.
  void ChooseBlocks(std::span<const CohortRange> ranges) {
    const std::vector<Span>& cohorts = lane_.history.cohorts;
    const DelayCurve& curve = lane_.delay.longest();
    const Time clock = lane_.delay.latest;
    const size_t first = lane_.history.CohortFrom(clock - curve.Quantile(0.999) - 30 * kDay);
    std::vector<bool> edges(end_ + 1);
    for (const CohortRange& range : ranges) edges[range.first] = edges[range.end] = true;
    const Duration young = std::min(curve.Quantile(0.9) + 3 * kDay, 24 * kDay);
    size_t block_end = end_;
    starts_ = {end_};
    for (size_t i = end_; i-- > first;) {
      const Duration age = std::chrono::abs(clock - cohorts[i].from);
      const Duration length = cohorts[block_end - 1].to - cohorts[i].from;
      if (i > first && !edges[i] && age > young && length < age / 6) continue;
      starts_.push_back(block_end = i);
    }
    std::ranges::reverse(starts_);
  }

  // Where the rate clearly differs by day of the week, a day's rows count for more or less.
  void WeighRowsByWeekday() {
    constexpr int kWeekdays = 7;
    const std::vector<Span>& cohorts = lane_.history.cohorts;
    const auto weekday = [&](size_t i) {
      return std::chrono::weekday(std::chrono::floor<std::chrono::days>(cohorts[i].from))
          .c_encoding();
    };
    const DelayCurve& curve = lane_.delay.longest();
    const Time to = Floor(lane_.delay.latest - curve.Quantile(0.5), kDay);
    std::array<double, kWeekdays> labels{};
    std::array<double, kWeekdays> due{};
    const size_t end = lane_.history.CohortFrom(to);
    for (size_t i = lane_.history.CohortFrom(to - 12 * kWeekdays * kDay); i < end; ++i) {
      labels[weekday(i)] += at_clock_[i];
      due[weekday(i)] += rows_[i] * curve.OfDay(cohorts[i].from);
    }
    const double rate =
        std::reduce(labels.begin(), labels.end()) / std::reduce(due.begin(), due.end());
    std::array<double, kWeekdays> excess{};
    double chi_squared = 0;
    for (int day = 0; day < kWeekdays; ++day) {
      if (!(rate * due[day] > 0)) continue;
      excess[day] = labels[day] / (rate * due[day]) - 1;
      chi_squared += Square(excess[day]) * rate * due[day];
    }
    // Chance gives 6, and 17 once in a hundred.
    const double belief = 1 - 17 * lane_.delay.dispersion / chi_squared;
    if (belief <= 0) return;
    for (size_t i = 0; i < end_; ++i) rows_[i] *= 1 + belief * excess[weekday(i)];
  }

  std::vector<RateBlock> Blocks(const Variant& variant) const {
    std::vector<RateBlock> blocks(starts_.size() - 1);
    const std::vector<Span>& cohorts = lane_.history.cohorts;
    for (size_t place = 0; place < blocks.size(); ++place) {
      RateBlock& block = blocks[place];
      if (place > 0) {
        block.days = ToDays(cohorts[starts_[place]].from - cohorts[starts_[place - 1]].from);
      }
      for (size_t i = starts_[place]; i < starts_[place + 1]; ++i) {
        const double rows = rows_[i] * variant.Ratio(i);
        // A label that the curve rules out says nothing of the rate.
        if (variant.shares[i] > 0) block.labels += at_clock_[i];
        block.due += rows * variant.shares[i];
        block.waiting += rows * (1 - variant.shares[i]);
      }
    }
    return blocks;
  }

  // The lane's own, or with hardly a label, close to its side's in the monitor.
  double UsualRate(std::span<const RateBlock> blocks) const {
    double labels = 0;
    double due = 0;
    for (const RateBlock& block : blocks) {
      labels += block.labels;
      due += block.due;
    }
    return labels >= 3 && due > 0 ? labels / due : (labels + 1) / (due + 1 / lane_.delay.rate);
  }

  Variant Fit(const DelayCurve& curve, const std::vector<double>& shares,
              std::span<const double> ratios) const {
    Variant variant = {&curve, ratios, shares};
    const std::vector<RateBlock> blocks = Blocks(variant);
    variant.posterior.emplace(blocks, UsualRate(blocks), lane_.delay.dispersion, jumps_per_day_);
    return variant;
  }

  std::vector<double> SharesBy(const DelayCurve& curve) const {
    std::vector<double> shares(end_);
    for (size_t i = starts_.front(); i < end_; ++i) {
      shares[i] = curve.OfCohort(lane_.history.cohorts[i], lane_.delay.latest);
    }
    return shares;
  }

  // Only on clear evidence, as expecting frequent jumps makes a steady rate's estimate noisier.
  void ChooseJumpRate() {
    constexpr double kClearEvidence = 2;
    const DelayCurve& curve = lane_.delay.longest();
    const std::vector<double> shares = SharesBy(curve);
    const double of_rare = Fit(curve, shares, {}).posterior->log_evidence();
    jumps_per_day_ = kFrequentJumps;
    const double of_frequent = Fit(curve, shares, {}).posterior->log_evidence();
    if (of_frequent < of_rare + kClearEvidence) jumps_per_day_ = kRareJumps;
  }

  // For one curve: the level rate and each guess, weighed by discounted evidence.
  std::vector<Variant> FitGuesses(const DelayCurve& curve,
                                  std::span<const RateGuess> guesses) const {
    constexpr double kTrust = 0.8;
    constexpr double kLeastLevelWeight = 0.1;
    const std::vector<double> shares = SharesBy(curve);
    std::vector<Variant> variants = {Fit(curve, shares, {})};
    for (const RateGuess& guess : guesses) variants.push_back(Fit(curve, shares, guess.ratios));
    const auto evidence = [](const Variant& variant) { return variant.posterior->log_evidence(); };
    const double best = evidence(*std::ranges::max_element(variants, {}, evidence));
    double total = 0;
    for (size_t i = 0; i < variants.size(); ++i) {
      const double prior = i == 0 ? 1 : guesses[i - 1].prior;
      total += variants[i].weight = prior * std::exp(kTrust * (evidence(variants[i]) - best));
    }
    for (size_t i = 0; i < variants.size(); ++i) {
      const double least = i == 0 ? kLeastLevelWeight : guesses[i - 1].least_weight;
      variants[i].weight = std::max(variants[i].weight / total, least);
    }
    return variants;
  }

  std::vector<Variant> FitVariants(std::span<const RateGuess> guesses) const {
    std::vector<Variant> variants;
    for (size_t curve = 0; curve < lane_.delay.curves.size(); ++curve) {
      std::vector<Variant> of_curve = FitGuesses(lane_.delay.curves[curve], guesses);
      double total = 0;
      for (const Variant& variant : of_curve) total += variant.weight;
      for (Variant& variant : of_curve) {
        variant.weight *= lane_.delay.weights[curve] / total;
        variants.push_back(std::move(variant));
      }
    }
    return variants;
  }

  // What the error of a curve fitted to so many labels does to the count in the end.
  double CurveVariance(const DelayCurve& curve, double due, double to_come) const {
    // Below this share, a range takes its rate from older cohorts and so has their error.
    constexpr double kLeastShare = 0.25;
    if (to_come <= 0) return 0;
    const double share = std::max(due / (due + to_come), kLeastShare);
    const double dispersion = lane_.delay.dispersion;
    // Where cohorts stray from the curve, it drifts too, and no number of labels averages that out.
    constexpr double kDrift = 0.15;
    return Square(due + to_come) * dispersion * (1 - share) / (share * curve.labels()) +
           Square(to_come * kDrift * (1 - 1 / dispersion));
  }

  LaneOutlook Pool(std::span<const Variant> variants, std::span<const double> due,
                   CohortRange range) const {
    LaneOutlook outlook;
    double since_clock = 0;
    for (size_t i = range.first; i < range.end; ++i) {
      outlook.come += by_now_[i];
      outlook.due += due[i];
      since_clock += by_now_[i] - at_clock_[i];
    }
    const auto block_of = [&](size_t cohort) {
      return std::ranges::lower_bound(starts_, cohort) - starts_.begin();
    };
    double mean = 0;
    double square = 0;
    for (const Variant& variant : variants) {
      const Moments count = variant.posterior->ToCome(block_of(range.first), block_of(range.end));
      mean += variant.weight * count.mean;
      square += variant.weight * (Square(count.mean) + count.variance +
                                  CurveVariance(*variant.curve, outlook.due, count.mean));
    }
    outlook.to_come = {std::max(mean - since_clock, 0.0), std::max(square - Square(mean), 0.0)};
    outlook.due += mean - outlook.to_come.mean;
    return outlook;
  }

  const Lane& lane_;
  size_t end_;  // Of the cohorts that have begun.
  std::vector<double> rows_;
  std::vector<double> at_clock_;
  std::vector<double> by_now_;
  double jumps_per_day_ = kRareJumps;
  std::vector<size_t> starts_;  // Of the blocks, then `end_`.
};

}  // namespace

LaneNowcast NowcastLane(const Lane& lane, std::span<const RateGuess> guesses,
                        std::span<const CohortRange> ranges) {
  return LaneFit(lane, ranges).Run(guesses, ranges);
}

}  // namespace hindsight
