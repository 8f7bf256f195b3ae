// The seeds include each input that the fuzzer once failed on, named for its fault.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tests/fuzz/targets.h"

namespace hindsight {
namespace {

TEST(FuzzSeedsTest, EveryTargetReadsItsSeedsAndSurvivesThemCutShort) {
  for (const auto& [name, target] : FuzzTargets()) {
    size_t read = 0;
    for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/seeds/" + name)) {
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string seed(std::istreambuf_iterator<char>(file), {});
      read += target(seed);
      for (size_t cut = 1; cut <= std::min<size_t>(seed.size(), 40); ++cut) {
        target(seed.substr(0, seed.size() - cut));
      }
    }
    EXPECT_GT(read, 0) << name;
  }
}

}  // namespace
}  // namespace hindsight
