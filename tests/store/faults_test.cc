#include <gmock/gmock.h>

#include <atomic>

#include "tests/store/script.h"

namespace hindsight {
namespace {

using testing::HasSubstr;

class FaultsTest : public OnDisk {
 protected:
  static constexpr int kSteps = 9;

  // Plays the steps that the store lacks, with a restart on the way.
  absl::Status PlayToTheEnd() {
    for (const int end : {kSteps - 2, kSteps}) {
      ASSIGN_OR_RETURN(const auto store, OpenStore());
      ASSIGN_OR_RETURN(const Holdings held, script_.Read(*store));
      for (committed_ = StepsIn(held); committed_ < end; ++committed_) {
        RETURN_IF_ERROR(script_.Play(committed_, *store));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Holdings> OpenAndRead() const {
    ASSIGN_OR_RETURN(const auto store, OpenStore());
    return script_.Read(*store);
  }

  // The store holds every commit that returned, and of the next one all or nothing; and it goes on.
  void ExpectRecovery(int committed) {
    const auto store = Must(OpenStore());
    const Holdings held = Must(script_.Read(*store));
    ASSERT_THAT(StepsIn(held), testing::AnyOf(committed, committed + 1));
    ASSERT_EQ(held, expected_[StepsIn(held)]);
    Must(script_.Play(StepsIn(held), *store));
    ASSERT_EQ(Must(script_.Read(*store)), expected_[StepsIn(held) + 1]);
  }

  void ExpectRecoveryFromEveryMoment(Survives survives) {
    std::map<DiskImage, int> images;
    disk_.OnChange([&] { images[disk_.Image(survives)] = committed_; });
    Must(PlayToTheEnd());
    disk_.OnChange(nullptr);
    images[disk_.Image(survives)] = kSteps;
    EXPECT_GT(images.size(), 2 * kSteps);
    for (const auto& [image, committed] : images) {
      WriteImage(image, root_);
      ASSERT_NO_FATAL_FAILURE(ExpectRecovery(committed));
    }
  }

  const Script script_{.seed = 11};
  const std::vector<Holdings> expected_ = script_.Expected(kSteps + 1);
  std::atomic<int> committed_ = 0;
};

TEST_F(FaultsTest, CrashAtAnyWriteLosesNoCommit) {
  ExpectRecoveryFromEveryMoment(Survives::kEverything);
}

TEST_F(FaultsTest, PowerLossThatDiscardsUnsyncedDataLosesNoCommit) {
  ExpectRecoveryFromEveryMoment(Survives::kSyncedData);
}

TEST_F(FaultsTest, PowerLossThatDiscardsUnsyncedNamesTooLosesNoCommit) {
  ExpectRecoveryFromEveryMoment(Survives::kSyncedEntirely);
}

TEST_F(FaultsTest, FullDiskAtAnyWriteIsNamedAndLosesNoCommit) {
  for (int writes = 0;; ++writes) {
    SCOPED_TRACE(writes);
    WriteImage({}, root_);
    committed_ = 0;
    disk_.FillAfter(writes);
    const absl::Status status = PlayToTheEnd();
    disk_.FillAfter(INT32_MAX);
    ASSERT_NO_FATAL_FAILURE(ExpectRecovery(committed_));
    if (status.ok()) {
      EXPECT_GT(writes, 3 * kSteps);
      break;
    }
    ASSERT_THAT(std::string(status.message()), HasSubstr("is full"));
  }
}

TEST_F(FaultsTest, DamageToAnyFileIsRefusedOrHarmless) {
  using Damage = std::function<void(DiskImage&, const std::string&)>;
  const auto flip = [](size_t tenths) -> Damage {
    return [tenths](DiskImage& image, const std::string& name) {
      if (!image[name].empty()) image[name][(image[name].size() - 1) * tenths / 10] ^= 0x10;
    };
  };
  const auto cut = [](size_t tenths) -> Damage {
    return [tenths](DiskImage& image, const std::string& name) {
      image[name].resize(image[name].size() * tenths / 10);
    };
  };
  const std::map<std::string, Damage> damages = {
      {"deleted", [](DiskImage& image, const auto& name) { image.erase(name); }},
      {"zeroed", [](DiskImage& image, const auto& name) { std::ranges::fill(image[name], 0); }},
      {"emptied", cut(0)},
      {"halved", cut(5)},
      {"cut short", cut(9)},
      {"first bit", flip(0)},
      {"early bit", flip(2)},
      {"middle bit", flip(5)},
      {"late bit", flip(9)},
      {"last bit", flip(10)}};

  Must(PlayToTheEnd());
  const DiskImage whole = ImageOf(root_);
  int refusals = 0;
  for (const auto& [name, contents] : whole) {
    for (const auto& [what, damage] : damages) {
      if (name.ends_with('/')) continue;
      SCOPED_TRACE(testing::Message() << name << ": " << what);
      DiskImage image = whole;
      damage(image, name);
      WriteImage(image, root_);
      const absl::StatusOr<Holdings> held = OpenAndRead();
      if (held.ok()) {
        EXPECT_EQ(*held, expected_[kSteps]);
        continue;
      }
      ++refusals;
      EXPECT_THAT(std::string(held.status().message()), HasSubstr("is damaged"));
      EXPECT_FALSE(OpenAndRead().ok());
    }
  }
  EXPECT_GT(refusals, 40);
}

TEST_F(FaultsTest, ANewerFormatOrALostManifestTailIsRefusedUntouched) {
  Must(PlayToTheEnd());
  const DiskImage whole = ImageOf(root_);
  DiskImage newer = whole;
  newer.at("state/hindsight.db/FORMAT") = "hindsight state format 2\n";
  DiskImage cut = whole;
  for (auto& [name, contents] : cut) {
    if (name.find("MANIFEST") != std::string::npos) contents.resize(contents.size() * 3 / 4);
  }
  for (const auto& [image, cause] : {std::pair(newer, "has format 2"), {cut, "is damaged"}}) {
    WriteImage(image, root_);
    EXPECT_THAT(std::string(OpenStore().status().message()), HasSubstr(cause));
    EXPECT_TRUE(ImageOf(root_) == image);
  }
}

TEST_F(FaultsTest, ASecondWriterIsRefusedUntilTheFirstCloses) {
  auto first = Must(OpenStore());
  EXPECT_THAT(std::string(OpenStore().status().message()), HasSubstr("in use by another"));
  Must(script_.Play(0, *first));
  first.reset();
  EXPECT_EQ(Must(OpenAndRead()), expected_[1]);
}

}  // namespace
}  // namespace hindsight
