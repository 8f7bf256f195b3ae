#include "lib/stats/catalogue.h"

#include <gtest/gtest.h>

#include <string>

#include "lib/stats/curves.h"
#include "lib/stats/ranking.h"
#include "tests/stats/scored_rows.h"

namespace hindsight {
namespace {

std::vector<Estimate> ComputeAll(const Table& table) {
  Evaluation evaluation(table);
  std::vector<Estimate> estimates;
  for (const Metric& metric : Catalogue()) estimates.push_back(evaluation.Of(metric));
  return estimates;
}

Estimate Of(std::string_view key, const Table& table) { return Compute(*FindMetric(key), table); }

TEST(CatalogueTest, ThreeUnflaggedNegativesHaveAccuracyButNoPrecisionRecallF1OrAuc) {
  const Table table = TableOf({{0.1}, {0.2}, {0.3}});
  EXPECT_EQ(Of("accuracy", table).value, 1);
  for (const char* key : {"precision", "recall", "f1", "auc"}) {
    EXPECT_FALSE(Of(key, table).value) << key;
  }
}

TEST(CatalogueTest, ATieCountsHalf) {
  EXPECT_EQ(Of("auc", TableOf({{0.5, true}, {0.9, true}, {0.5}, {0.1}})).value, 0.875);
}

TEST(CatalogueTest, AProbabilityOfOneFallsInTheLastBin) {
  EXPECT_DOUBLE_EQ(*Of("ece", TableOf({{0.95, true}, {1.0}})).value, 0.475);
}

TEST(CatalogueTest, PerfectSeparationClaimsNoCertaintyAndHasNoSlope) {
  const Table table = TableOf({{0.001}, {0.002}, {0.003, true}, {0.004, true}});
  EXPECT_EQ(Of("auc", table).value, 1);
  EXPECT_LT(Of("auc", table).lower, 0.5);
  EXPECT_EQ(Of("calibration_slope", table).reason, "the scores separate the classes perfectly");
}

TEST(CatalogueTest, EveryMetricOfAnySmallTableIsFiniteWithinItsIntervalOrSaysWhyNot) {
  std::mt19937_64 random(1);
  constexpr double kScores[] = {0, 1e-300, 0.2, 0.5, 0.9, 1};
  for (int round = 0; round < 3000; ++round) {
    std::vector<ScoredRow> rows(random() % 7);
    for (ScoredRow& row : rows) {
      row = {kScores[random() % 6], random() % 2 == 0, round % 2 ? 1 : 0.3 + random() % 40};
    }
    const std::vector<Estimate> estimates = ComputeAll(TableOf(rows, round % 3 ? 0 : 0.25));
    for (size_t i = 0; i < estimates.size(); ++i) {
      const Estimate& e = estimates[i];
      SCOPED_TRACE(std::string(Catalogue()[i].key) + " in round " + std::to_string(round));
      ASSERT_NE(e.value.has_value(), !e.reason.empty());
      if (!e.value) continue;
      ASSERT_TRUE(std::isfinite(*e.value + e.lower.value_or(0) + e.upper.value_or(0)));
      ASSERT_LE(e.lower.value_or(*e.value), *e.value + 1e-12);
      ASSERT_GE(e.upper.value_or(*e.value), *e.value - 1e-12);
      ASSERT_GE(*e.value, Catalogue()[i].limits.least - 1e-12);
      ASSERT_LE(*e.value, Catalogue()[i].limits.most + 1e-12);
    }
  }
}

TEST(CatalogueTest, CoarseBucketsStayWithinTheirErrorBound) {
  std::mt19937_64 random(2);
  const auto partial_auc = [](const Table& table) { return PartialAuc(table, 0.1); };
  for (int round = 0; round < 200; ++round) {
    std::vector<ScoredRow> rows = CalibratedRows(random, 50 + round);
    for (ScoredRow& row : rows) row.score = round % 2 ? std::round(row.score * 30) / 30 : row.score;
    for (Estimate (*statistic)(const Table&) : {&Auc, &AveragePrecision, +partial_auc}) {
      const Estimate coarse = statistic(TableOf(rows, 0.125));
      ASSERT_NEAR(*coarse.value, *statistic(TableOf(rows)).value, *coarse.error_bound + 1e-12);
    }
  }
}

// With `audit_rate` under 1, only that share of the unflagged rows has an outcome.
void ExpectCoverage(double audit_rate, size_t rows_each) {
  std::mt19937_64 random(3);
  const Table population = TableOf(CalibratedRows(random, 300'000), 1.0 / 4096);
  std::vector<Estimate> truth = ComputeAll(population);
  truth.push_back(PartialAuc(population, 0.2));
  std::vector<int> covered(truth.size());
  constexpr int kSamples = 200;
  for (int sample = 0; sample < kSamples; ++sample) {
    std::vector<ScoredRow> rows;
    for (ScoredRow row : CalibratedRows(random, rows_each)) {
      row.weight = row.score < 0.5 ? 1 / audit_rate : 1;
      if (std::bernoulli_distribution(1 / row.weight)(random)) rows.push_back(row);
    }
    const Table table = TableOf(rows);
    std::vector<Estimate> estimates = ComputeAll(table);
    estimates.push_back(PartialAuc(table, 0.2));
    for (size_t i = 0; i < truth.size(); ++i) {
      covered[i] += estimates[i].lower <= truth[i].value && truth[i].value <= estimates[i].upper;
    }
  }
  for (size_t i = 0; i < truth.size(); ++i) {
    const std::string_view key = i < Catalogue().size() ? Catalogue()[i].key : "partial_auc";
    if (key == "flag_rate") continue;  // These tables leave out the rows not drawn.
    EXPECT_GE(covered[i], 0.9 * kSamples) << key;
  }
}

TEST(CatalogueTest, IntervalsCoverTheTruth) { ExpectCoverage(1, 500); }
TEST(CatalogueTest, IntervalsCoverTheTruthUnderAuditWeights) { ExpectCoverage(0.1, 2000); }

}  // namespace
}  // namespace hindsight
