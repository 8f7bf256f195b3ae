#include "lib/drift/change_detector.h"

#include <gtest/gtest.h>

#include <random>

namespace hindsight {
namespace {

std::vector<DailyCount> DaysAt(int days, int rows, const auto& rate, std::mt19937_64& random) {
  std::vector<DailyCount> series;
  for (int day = 0; day < days; ++day) {
    const double events = std::binomial_distribution<int>(rows, rate(day))(random);
    series.push_back({Time(day * kDay), events, static_cast<double>(rows)});
  }
  return series;
}

TEST(ChangeDetectorTest, FalseAlarmsAreNoMoreFrequentThanAsked) {
  std::mt19937_64 random(1);
  constexpr int kRuns = 200;
  constexpr int kDays = 180;
  for (const int rows : {200, 2000, 2'000'000}) {
    for (const int every : {30, 365}) {
      size_t alarms = 0;
      for (int run = 0; run < kRuns; ++run) {
        alarms += DetectChanges(DaysAt(
                                    kDays, rows, [](int) { return 0.02; }, random),
                                every * kDay)
                      .size();
      }
      EXPECT_LE(alarms, kRuns * kDays / every) << rows << " rows, every " << every;
    }
  }
}

TEST(ChangeDetectorTest, AWeeklyRhythmIsNoChange) {
  std::mt19937_64 random(2);
  const auto rate = [](int day) { return day % 7 >= 5 ? 0.03 : 0.02; };
  EXPECT_TRUE(DetectChanges(DaysAt(180, 1'000'000, rate, random), 365 * kDay).empty());
}

TEST(ChangeDetectorTest, FindsTheOnsetOfARiseAndOfItsEnd) {
  std::mt19937_64 random(3);
  const auto rate = [](int day) { return day >= 60 && day < 90 ? 0.04 : 0.02; };
  const auto changes = DetectChanges(DaysAt(120, 10000, rate, random), 365 * kDay);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].onset, Time(60 * kDay));
  EXPECT_EQ(changes[0].detected, Time(61 * kDay));
  EXPECT_NEAR(changes[0].after / changes[0].before, 2, 0.1);
  EXPECT_EQ(changes[1].onset, Time(90 * kDay));
}

TEST(ChangeDetectorTest, ARateMayStartFromNothing) {
  std::mt19937_64 random(4);
  const auto changes =
      DetectChanges(DaysAt(
                        40, 1000, [](int day) { return day < 30 ? 0 : 0.05; }, random),
                    365 * kDay);
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].onset, Time(30 * kDay));
  EXPECT_EQ(changes[0].before, 0);
}

}  // namespace
}  // namespace hindsight
