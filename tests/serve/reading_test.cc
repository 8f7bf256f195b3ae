#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include "daemon/serve/bookmarks.h"
#include "daemon/serve/reading_clock.h"

namespace hindsight {
namespace {

Positions At(int64_t busy, int64_t idle = 0) { return {{{"t", 0}, busy}, {{"t", 1}, idle}}; }

TEST(ReadingClockTest, WaitsForEveryPartitionOfAMark) {
  ReadingClock clock;
  clock.Mark(FromMillis(1000), At(10, 3));
  clock.Mark(FromMillis(2000), At(20, 3));
  clock.Reach(At(99, 2));
  EXPECT_EQ(clock.time(), kNever);
  clock.Reach(At(19, 3));
  EXPECT_EQ(clock.time(), FromMillis(1000));
  clock.Mark(FromMillis(500), At(20, 3));  // The wall clock was set back.
  clock.Reach(At(20, 3));
  EXPECT_EQ(clock.time(), FromMillis(2000));
}

TEST(ReadingClockTest, FollowsALongBacklogClosely) {
  constexpr int64_t kSeconds = 3600;
  ReadingClock clock;
  for (int64_t second = 0; second <= kSeconds; ++second) {
    clock.Mark(Time(second * kSecond), At(second));
  }
  for (int64_t second = 0; second <= kSeconds; second += 50) {
    clock.Reach(At(second));
    EXPECT_LE(clock.time(), Time(second * kSecond));
    EXPECT_GE(clock.time(), Time((second - kSeconds / 25) * kSecond));
  }
  EXPECT_EQ(clock.time(), Time(kSeconds * kSecond));
}

// Saved states hold these, so neither may change.
TEST(BookmarksTest, KeepTheirStoredForm) {
  const Bookmarks bookmarks{
      "c", {{{"m", EventKind::kLabel, "s", "t"}, {{5, 4, 0x0807060504030201, FromMillis(3)}}}}};
  EXPECT_EQ(absl::BytesToHexString(ToBytes(bookmarks)),
            "016301016d0101730174010a08010203040506070806");
  EXPECT_EQ(Fingerprint({.value = "abc", .timestamp = FromMillis(5)}), StableHash("abc") ^ 5);
}

}  // namespace
}  // namespace hindsight
