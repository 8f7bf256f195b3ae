#include "lib/base/bytes.h"

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <vector>

namespace hindsight {
namespace {

struct Assorted {
  int64_t least = 0;
  uint64_t most = 0;
  Int128 wide = 0;
  std::optional<double> fraction;
  std::map<std::string, std::vector<Time>> times;

  friend bool operator==(const Assorted&, const Assorted&) = default;
  static void Members(auto& self, auto& archive) {
    archive(self.least, self.most, self.wide, self.fraction, self.times);
  }
};

Assorted Extremes() {
  return {std::numeric_limits<int64_t>::min(),
          std::numeric_limits<uint64_t>::max(),
          -(Int128{1} << 120),
          0.1,
          {{"", {}}, {"both", {kNever, kForever}}}};
}

TEST(BytesTest, ReadsWhatItWrote) {
  Assorted read;
  ASSERT_TRUE(FromBytes(ToBytes(Extremes()), read).ok());
  EXPECT_TRUE(read == Extremes());
}

TEST(BytesTest, RefusesEveryTruncationAndTrailingBytes) {
  const std::string bytes = ToBytes(Extremes());
  Assorted read;
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(FromBytes(bytes.substr(0, size), read).ok()) << size;
  EXPECT_FALSE(FromBytes(bytes + "x", read).ok());
}

TEST(BytesTest, ADamagedCountAllocatesNothing) {
  std::vector<double> read;
  EXPECT_FALSE(FromBytes(ToBytes(uint64_t{1} << 60), read).ok());
  EXPECT_EQ(read.capacity(), 0);
}

}  // namespace
}  // namespace hindsight
