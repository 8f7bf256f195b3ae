#include "lib/base/text.h"

#include <gtest/gtest.h>
#include <simdjson.h>

#include <set>

namespace hindsight {
namespace {

TEST(DisplayNameTest, LeavesOrdinaryTextAlone) {
  for (const char* text : {"DE", "São Paulo", "a \"b\" \\c\nd", "<b>"})
    EXPECT_EQ(DisplayName(text), text);
}

TEST(DisplayNameTest, AwkwardValuesStayDistinctShortAndValid) {
  std::string accents;
  for (int i = 0; i < 200; ++i) accents += "é";
  const std::string vast(400'000, 'x');
  const std::vector<std::string> values = {"\xFF",     "\xFE",  "\\xFF",   vast,
                                           vast + "y", accents, "\x1b[2J", "(other)"};
  std::set<std::string> names = {std::string(kOtherName)};
  for (const std::string& value : values) {
    const std::string name = DisplayName(value);
    EXPECT_LE(name.size(), 128);
    EXPECT_TRUE(simdjson::validate_utf8(name));
    EXPECT_TRUE(names.insert(name).second) << name;
  }
}

}  // namespace
}  // namespace hindsight
