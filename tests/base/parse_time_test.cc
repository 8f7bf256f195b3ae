#include "lib/base/parse_time.h"

#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <random>

namespace hindsight {
namespace {

TEST(ParseTimeTest, EverySpellingOfAnInstantAgrees) {
  for (const char* text : {"1704067200",
                           "1704067200000",
                           "1704067200000000",
                           "1704067200000000999",
                           "1704067200.0",
                           "1.7040672e9",
                           " 2024-01-01 ",
                           "2024-01-01T00:00:00Z",
                           "2024-01-01t00:00:00z",
                           "2024-01-01T00:00",
                           "2024-01-01 00:00Z",
                           "2024-01-01 01:00:00+01",
                           "2024-01-01 05:30:00.000000+05:30",
                           "2023-12-31T19:00:00-0500",
                           "2024-01-01 00:00:00 UTC",
                           "2024-01-01 00:00:00.000 +0000",
                           "2024-01-01 00:00:00 +0000 UTC",
                           "20240101T000000Z",
                           "2024-01-01T01:00:00+01:00[Europe/Paris]",
                           "2024-01-01T00:00:00.000999999Z"}) {
    EXPECT_EQ(ParseTime(text), FromMillis(1'704'067'200'000)) << text;
  }
  EXPECT_EQ(ParseTime("1704067200.123"), FromMillis(1'704'067'200'123));
}

TEST(ParseTimeTest, RefusesWhatIsNoTime) {
  for (const char* text : {"", "soon", "-5", "nan", "inf", "1e300", "2023-02-29", "2024-13-01",
                           "2024-01-01T25:00:00Z", "2024-01-01T00:00:00 EST", "infinite-future",
                           "2024-01-01T00:00:00Zx", "03/04/2026", "24-01-01"}) {
    EXPECT_EQ(ParseTime(text), std::nullopt) << text;
  }
}

TEST(ParseTimeTest, ReadsWhatAbseilPrintsInAnyZone) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    const auto millis = static_cast<int64_t>(random() % 5'000'000'000'000);
    const absl::TimeZone zone = absl::FixedTimeZone((static_cast<int>(random() % 105) - 48) * 900);
    const std::string text = absl::FormatTime(absl::FromUnixMillis(millis), zone);
    ASSERT_EQ(ParseIsoTime(text), FromMillis(millis)) << text;
  }
}

}  // namespace
}  // namespace hindsight
