#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "lib/report/writers/exposition.h"
#include "lib/report/writers/json_writer.h"

namespace hindsight {
namespace {

TEST(JsonWriterTest, WritesOnlyValidJson) {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; });
  json.Object([&] {
    json.Field("bytes", "\xC3\xA9\xFF\"\xE2\x82");
    json.Field("nan", std::nan(""));
    json.Field("whole", 3.0);
    json.Field("never", kNever);
  });
  EXPECT_EQ(text, R"({"bytes":"é�\"��","nan":null,"whole":3,"never":null})");
}

TEST(ExpositionTest, JoinKeepsAFamilyTogetherAndLeavesOutWhatIsUndefined) {
  constexpr Family kFirst{"a", "x", "First."};
  constexpr Family kSecond{"b", "", "Second."};
  Exposition settled;
  settled.Add(kFirst, {"1"}, 1);
  settled.Add(kSecond, {}, 2);
  settled.Settle();
  Exposition pending;
  pending.Add(kFirst, {"\n"}, 3);
  pending.Add(kFirst, {"absent"}, std::nullopt);
  pending.Add(kFirst, {"infinite"}, INFINITY);
  EXPECT_EQ(Exposition::Join({&settled, &pending}),
            "# HELP a First.\n# TYPE a gauge\na{x=\"1\"} 1\na{x=\"\\n\"} 3\n"
            "# HELP b Second.\n# TYPE b gauge\nb 2\n");
}

}  // namespace
}  // namespace hindsight
