#include "lib/sketch/feature_tally.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "lib/sketch/co_moments.h"
#include "lib/sketch/feature_sketch.h"
#include "tests/support/status.h"

namespace hindsight {
namespace {

FeatureValue NumberValue(double number) {
  return {.kind = FeatureValue::Kind::kNumber, .number = number};
}

class FeatureTallyTest : public testing::Test {
 protected:
  void AddRow(std::initializer_list<FeatureValue> values) {
    batch_.predictions.push_back({.id = {random_(), random_()},
                                  .first_feature = static_cast<uint32_t>(batch_.features.size())});
    batch_.features.insert(batch_.features.end(), values);
  }

  // Every awkward kind of column, each past the capacity of its sketch.
  void AddAwkwardRows(int rows) {
    settings_.features = {{"offset", true}, {"wild", true}, {"gappy", true}, {"merchant", false}};
    for (int row = 0; row < rows; ++row) {
      const double z = normal_(random_);
      const Text merchant = batch_.Keep(std::to_string(row % 3 == 0 ? 7 : random_() % 100000));
      AddRow({NumberValue(1e9 + z),
              NumberValue(std::copysign(std::exp(150 * normal_(random_) / 2), z)),
              row % 4 == 0 ? FeatureValue{} : NumberValue(row % 2 == 0 ? 9.99 : z),
              {.kind = FeatureValue::Kind::kCategory, .category = merchant}});
    }
  }

  FeatureTally TallyAll() {
    FeatureTally tally;
    for (const Prediction& prediction : batch_.predictions)
      tally.Add(settings_, batch_, prediction);
    tally.Settle();
    return tally;
  }

  std::mt19937_64 random_{5};
  std::normal_distribution<double> normal_;
  MonitorSettings settings_;
  EventBatch batch_;
};

TEST_F(FeatureTallyTest, BytesDoNotDependOnOrderSplitsOrRestarts) {
  AddAwkwardRows(20000);
  const std::string whole = ToBytes(TallyAll());
  for (const size_t count : {1, 3, 40}) {
    std::ranges::shuffle(batch_.predictions, random_);
    std::vector<FeatureTally> parts(count);
    for (const Prediction& prediction : batch_.predictions) {
      FeatureTally& part = parts[std::min(random_() % count, random_() % count)];
      part.Add(settings_, batch_, prediction);
      if (random_() % 3000 != 0) continue;
      part.Settle();
      Must(FromBytes(ToBytes(part), part));
    }
    FeatureTally merged;
    for (const FeatureTally& part : parts) merged.Merge(part);
    merged.Merge(FeatureTally());
    merged.Settle();
    EXPECT_TRUE(ToBytes(merged) == whole) << count << " parts";
  }
}

TEST_F(FeatureTallyTest, MemoryIsBounded) {
  AddAwkwardRows(100000);
  EXPECT_LT(TallyAll().memory_bytes(), 500'000);
}

TEST_F(FeatureTallyTest, OneWildValueCostsOneBucket) {
  settings_.features = {{"x", true}};
  for (int row = 0; row < 5000; ++row) AddRow({NumberValue(1.0001 + row % 2)});
  const size_t before = TallyAll().memory_bytes();
  AddRow({NumberValue(9e9)});
  const FeatureTally after = TallyAll();
  EXPECT_EQ(after.Find({"x", true})->numbers.histogram().entries().size(), 3);
  EXPECT_LE(after.memory_bytes(), before + 64);
}

TEST_F(FeatureTallyTest, FeaturesGoByNameWhenTheConfigChanges) {
  FeatureTally tally;
  settings_.features = {{"a", true}, {"b", true}};
  AddRow({NumberValue(1), NumberValue(2)});
  tally.Add(settings_, batch_, batch_.predictions.back());
  settings_.features = {{"c", true}, {"b", true}, {"a", true}};
  AddRow({NumberValue(3), NumberValue(2), {}});
  tally.Add(settings_, batch_, batch_.predictions.back());
  tally.Settle();

  EXPECT_EQ(tally.Find({"a", true})->missing, 1);
  ASSERT_EQ(tally.Find({"b", true})->numbers.histogram().entries().size(), 1);
  EXPECT_EQ(int64_t{tally.Find({"b", true})->numbers.histogram().entries()[0].count}, 2);
  EXPECT_EQ(tally.Find({"b", false}), nullptr);
  CrossSums pair;
  for (const CoMoments& moments : tally.moments()) pair += moments.Pair("a", "b");
  EXPECT_EQ(pair.rows, 1);
}

TEST_F(FeatureTallyTest, CorrelationSurvivesAVastMeanAndGaps) {
  AddAwkwardRows(20000);
  std::vector<long double> xs;
  std::vector<long double> ys;
  for (size_t first = 0; first < batch_.features.size(); first += 4) {
    if (batch_.features[first + 2].kind == FeatureValue::Kind::kMissing) continue;
    xs.push_back(SignedLog(batch_.features[first].number) - SignedLog(1e9));
    ys.push_back(SignedLog(batch_.features[first + 2].number));
  }
  const auto covariance = [](const auto& a, const auto& b) {
    const auto mean = [](const auto& of) { return std::reduce(of.begin(), of.end()) / of.size(); };
    return static_cast<double>(std::inner_product(a.begin(), a.end(), b.begin(), 0.0L) / a.size() -
                               mean(a) * mean(b));
  };
  const CrossSums sums = TallyAll().moments().front().Pair("offset", "gappy");
  EXPECT_EQ(sums.rows, 15000);
  EXPECT_NEAR(sums.Centre().variance_x / covariance(xs, xs), 1, 1e-9);
  EXPECT_NEAR(sums.Centre().variance_y / covariance(ys, ys), 1, 1e-9);
  EXPECT_NEAR(sums.Centre().covariance / covariance(xs, ys), 1, 1e-9);
}

TEST_F(FeatureTallyTest, CutBytesAreRefused) {
  AddAwkwardRows(20);
  const std::string bytes = ToBytes(TallyAll());
  for (size_t size = 0; size < bytes.size(); size += 7) {
    FeatureTally read;
    EXPECT_FALSE(FromBytes(bytes.substr(0, size), read).ok()) << size;
  }
}

}  // namespace
}  // namespace hindsight
