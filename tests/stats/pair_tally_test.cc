#include "lib/sketch/pair_tally.h"

#include <gtest/gtest.h>

#include "lib/analysis/pairing.h"
#include "lib/sketch/score_scale.h"
#include "tests/stats/scored_rows.h"
#include "tests/support/status.h"

namespace hindsight {
namespace {

// Column 0 is unlabelled, 1 negative and 2 positive.
std::vector<PairedRow> PairedRows(size_t count) {
  std::mt19937_64 random(5);
  std::normal_distribution<double> noise(0, 0.5);
  const ScoreScale scale({});
  std::vector<PairedRow> pairs;
  for (const ScoredRow& row : CalibratedRows(random, count)) {
    const double a = row.score;
    const double b = Logistic(Logit(a) + noise(random));
    pairs.push_back({{scale.Key(a), scale.Key(b)},
                     {a, b},
                     {a >= 0.5, b >= 0.5},
                     true,
                     row.positive,
                     static_cast<uint16_t>(1 + row.positive)});
  }
  return pairs;
}

PairTally TallyOf(const std::vector<PairedRow>& rows) {
  PairTally tally;
  for (const PairedRow& row : rows) tally.Add(row, 1);
  tally.Settle();
  return tally;
}

TEST(PairTallyTest, OrderLateLabelsAndSplittingLeaveTheSameBytes) {
  std::vector<PairedRow> rows = PairedRows(30'000);
  const std::string whole = ToBytes(TallyOf(rows));
  std::ranges::shuffle(rows, std::mt19937_64(6));
  std::array<PairTally, 3> parts;
  for (size_t i = 0; i < rows.size(); ++i) {
    PairedRow unlabelled = rows[i];
    unlabelled.positive = false;
    unlabelled.column = 0;
    parts[i % 2].Add(unlabelled, 1);
    parts[2].Add(unlabelled, -1);
    parts[2].Add(rows[i], 1);
  }
  PairTally merged;
  for (PairTally& part : parts) {
    part.Settle();
    PairTally restored;
    Must(FromBytes(ToBytes(part), restored));
    merged.Merge(restored);
  }
  merged.Settle();
  EXPECT_TRUE(ToBytes(merged) == whole);
}

TEST(PairTallyTest, AnEmptyOneTakesAByte) { EXPECT_EQ(ToBytes(PairTally()).size(), 1); }

TEST(PairTallyTest, SwappingTheModelsNegatesEveryChange) {
  const PairTally tally = TallyOf(PairedRows(500));
  const PairWeights weights = {{1, {.positive = false}}, {2, {.positive = true}}};
  const PairedTable forward = TabulatePair(tally, weights, {}, false);
  const PairedTable backward = TabulatePair(tally, weights, {}, true);
  for (const auto change :
       {AucChange, RecallChange, SpecificityChange, BrierChange, Idi, Nri, ContinuousNri}) {
    EXPECT_NEAR(*change(forward).estimate.lower, -*change(backward).estimate.upper, 1e-12);
    EXPECT_NEAR(*change(forward).p, *change(backward).p, 1e-12);
  }
}

}  // namespace
}  // namespace hindsight
