#include "lib/sketch/score_sketch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "lib/sketch/score_scale.h"

namespace hindsight {
namespace {

TEST(ScoreScaleTest, KeysKeepTheOrderAndGiveTheScoreBack) {
  const std::vector<double> probabilities = {
      0, 5e-324, 1e-9, 0.3, 0.5, std::nextafter(0.5, 1), 0.9, std::nextafter(1.0, 0), 1};
  const std::vector<double> raw = {-1.7e308, -2, -1e-300, 0, 1e-300, 0.5, 1000, 1.7e308};
  for (const bool probability : {true, false}) {
    for (const bool higher : {true, false}) {
      const ScoreScale scale({probability, higher});
      const std::vector<double>& scores = probability ? probabilities : raw;
      for (size_t i = 0; i < scores.size(); ++i) {
        EXPECT_EQ(scale.Score(scale.Key(scores[i])), scores[i]);
        EXPECT_TRUE(i == 0 || (scale.Key(scores[i - 1]) < scale.Key(scores[i])) == higher)
            << scores[i];
      }
      EXPECT_EQ(scale.Key(-0.0), scale.Key(0.0));
    }
  }
}

TEST(ScoreSketchTest, AnySplitAndOrderGiveTheSketchOfTheWhole) {
  constexpr uint32_t kCapacity = 64;
  for (int seed = 0; seed < 30; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<uint64_t> keys(1 + random() % 3000);
    for (uint64_t& key : keys) key = random() >> (seed * 2);

    ScoreSketch whole(kCapacity);
    for (const uint64_t key : keys) whole.Add(key, key % 3, 1);
    whole.Settle();

    // Here each key starts in another column, and a different part moves it.
    std::ranges::shuffle(keys, random);
    std::vector<ScoreSketch> parts(5, ScoreSketch(kCapacity));
    for (const uint64_t key : keys) {
      parts[random() % 2].Add(key, 7, 1);
      ScoreSketch& reviser = parts[2 + random() % 3];
      reviser.Add(key, 7, -1);
      reviser.Add(key, key % 3, 1);
    }
    ScoreSketch merged;
    for (const ScoreSketch& part : parts) merged.Merge(part);
    merged.Settle();
    EXPECT_EQ(ToBytes(merged), ToBytes(whole)) << "seed " << seed;

    const auto buckets_at = [&](int level) {
      std::set<uint64_t> buckets;
      for (const uint64_t key : keys) buckets.insert(key >> level);
      return buckets.size();
    };
    EXPECT_LE(buckets_at(whole.level()), kCapacity);
    EXPECT_TRUE(whole.exact() || buckets_at(whole.level() - 1) > kCapacity) << "seed " << seed;
  }
}

}  // namespace
}  // namespace hindsight
