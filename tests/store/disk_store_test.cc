#include "daemon/store/disk_store.h"

#include <gmock/gmock.h>

#include <thread>

#include "daemon/store/backup.h"
#include "daemon/store/merge.h"
#include "lib/engine/row_table.h"
#include "tests/store/script.h"

namespace hindsight {
namespace {

class DiskStoreTest : public OnDisk {
 protected:
  static void PutRows(Store& store, uint64_t first, uint64_t count, uint32_t monitor, Time time) {
    std::vector<RowKey> keys(count);
    for (RowKey& key : keys) key = KeyNumber(first++);
    Must(store.Fetch(keys));
    for (const RowKey& key : keys)
      store.Put(key, StampedRecord(monitor, time, "thirty bytes or so"));
  }
  static bool Holds(Store& store, uint64_t id) {
    Must(store.Fetch(std::array{KeyNumber(id)}));
    return !store.Get(KeyNumber(id)).empty();
  }
  // Merges finish in their own time, and a commit puts them in place.
  static void CommitUntil(Store& store, const std::vector<Expiry>& expiries, const auto& done) {
    for (int attempt = 0; attempt < 3000 && !done(); ++attempt) {
      Must(store.Commit({}, expiries));
      std::this_thread::sleep_for(Duration(10));
    }
    EXPECT_TRUE(done());
  }
};

TEST(RowTableTest, AgreesWithAMapWhereverKeysCrowd) {
  std::mt19937_64 random(1);
  RowTable table;
  std::map<RowKey, std::string> expected;
  for (int i = 0; i < 30'000; ++i) {
    RowKey key = KeyNumber(random() % 20'000);
    if (i % 20 == 0) key = {~uint64_t{0} - random() % 2, random() % 300};
    if (i % 20 == 1) key = {random() % 2, random() % 300};
    ASSERT_EQ(table.Get(key), expected.contains(key) ? expected[key] : "");
    expected[key].assign(i % 9000 == 0 ? 300'000 : 1 + random() % 40, static_cast<char>(i));
    table.Put(key, expected[key]);
  }
  std::vector<std::pair<const RowKey, std::string>> listed;
  table.ForEach([&](RowKey key, std::string_view record) { listed.emplace_back(key, record); });
  EXPECT_TRUE(std::ranges::equal(listed, expected));
  EXPECT_EQ(table.size(), expected.size());
}

// Piled up in one run of slots, these would take minutes.
TEST(RowTableTest, TakesKeysInOrderAndFromANarrowRange) {
  constexpr uint64_t kRows = 400'000;
  RowTable table;
  for (const uint64_t parity : {0, 1}) {
    for (uint64_t i = parity; i < kRows; i += 2) table.Put({i << 20, i}, std::to_string(i));
  }
  uint64_t next = 0;
  table.ForEach([&](RowKey key, std::string_view record) {
    next += key.low == next && record == std::to_string(next) && table.Get(key) == record;
  });
  EXPECT_EQ(next, kRows);
}

TEST_F(DiskStoreTest, AgreesWithMemoryStoreThroughMergesRestartsAndAnyShareForFilters) {
  for (const size_t filters : {1 << 20, 2000, 0}) {
    SCOPED_TRACE(filters);
    std::filesystem::remove_all(state_);
    const Script script{.seed = filters, .ids = 3000, .most_puts = 600};
    MemoryStore expected;
    for (int step = 0; step < 60;) {
      const auto database = Must(OpenDatabase(filters));
      const auto store = Must(OpenDiskStore(database, 0));
      for (const int end = step + 20; step < end; ++step) {
        Must(script.Play(step, expected));
        Must(script.Play(step, *store));
      }
      ASSERT_EQ(Must(script.Read(*store)), Must(script.Read(expected)));
      const StoreGauges& gauges = database->gauges();
      EXPECT_LE(gauges.filter_bytes, std::max<int64_t>(filters, 8 * gauges.generations));
    }
  }
}

TEST_F(DiskStoreTest, NewRowsSeldomCostARead) {
  const auto database = Must(OpenDatabase());
  const auto store = Must(OpenDiskStore(database, 0));
  PutRows(*store, 0, 100'000, 0, Time());
  Must(store->Commit({}, {}));
  PutRows(*store, 100'000, 100'000, 0, Time());
  EXPECT_LT(database->gauges().page_reads, 700);
  for (uint64_t id = 0; id < 100'000; id += 37) ASSERT_TRUE(Holds(*store, id)) << id;
}

TEST_F(DiskStoreTest, SavedValuesAreUnchangedByLaterCommitsAndOutliveTheStore) {
  auto store = Must(OpenStore());
  const auto empty = store->saved();
  Must(store->Commit({{"a", "first"}}, {}));
  const auto first = store->saved();
  for (int i = 0; i < 20; ++i) Must(store->Commit({{"a", std::nullopt}, {"b", "later"}}, {}));
  store.reset();
  EXPECT_EQ(Must(empty->Read("a")), std::nullopt);
  EXPECT_EQ(Must(first->Read("a")), "first");
  EXPECT_EQ(Must(first->Read("b")), std::nullopt);
}

TEST_F(DiskStoreTest, ExpiryGivesBackTheDiskOfRowsThatNoMergeWouldReach) {
  const auto database = Must(OpenDatabase());
  const auto store = Must(OpenDiskStore(database, 0));
  PutRows(*store, 0, 20'000, 0, Time(kDay));
  PutRows(*store, 20'000, 1000, 0, Time(2 * kDay));
  PutRows(*store, 21'000, 1000, 1, Time(kDay));
  Must(store->Commit({}, {}));
  const int64_t full = database->bytes();

  CommitUntil(*store, {{0, Time(2 * kDay)}}, [&] { return database->bytes() < full / 8; });
  EXPECT_EQ(database->gauges().rows, 2000);
  EXPECT_FALSE(Holds(*store, 19'999));
  EXPECT_TRUE(Holds(*store, 20'000));
  EXPECT_TRUE(Holds(*store, 21'000));

  Must(store->Commit({}, std::array{Expiry{0, kForever}, Expiry{1, kForever}}));
  EXPECT_EQ(database->gauges().generations, 0);
}

TEST_F(DiskStoreTest, SmallCheckpointsDoNotPileUpFiles) {
  const auto store = Must(OpenStore());
  for (int i = 0; i < 300; ++i) {
    PutRows(*store, i, i % 3 == 0 ? 0 : 1, 0, Time());
    Must(store->Commit({{"clock", std::to_string(i)}}, {}));
  }
  CommitUntil(*store, {}, [&] { return disk_.Image(Survives::kEverything).size() < 35; });
}

TEST_F(DiskStoreTest, AMergeWaitsForRoomOnTheDisk) {
  const auto database = Must(OpenDatabase());
  const auto store = Must(OpenDiskStore(database, 0));
  disk_.SetFreeBytes(1000);
  for (uint64_t i = 0; i < 8; ++i) {
    PutRows(*store, 100 * i, 100, 0, Time());
    Must(store->Commit({}, {}));
  }
  EXPECT_EQ(database->gauges().generations, 8);
  disk_.SetFreeBytes(1 << 20);
  CommitUntil(*store, {}, [&] { return database->gauges().generations == 1; });
}

TEST(PlanMergeTest, RewritesARowOnceForEachFourfoldGrowth) {
  std::vector<Generation> generations;
  uint64_t written = 0;
  size_t most = 0;
  for (int checkpoint = 0; checkpoint < 4096; ++checkpoint) {
    generations.push_back({.cohorts = {{.rows = 1}}});
    const std::span<const Generation> inputs = PlanMerge(generations, {}, 1);
    if (inputs.empty()) continue;
    uint64_t rows = 0;
    for (const Generation& input : inputs) rows += input.Rows();
    written += rows;
    most = std::max(most, generations.size());
    generations.resize(generations.size() - inputs.size());
    generations.push_back({.cohorts = {{.rows = rows}}});
  }
  EXPECT_LE(written, 6 * 4096);
  EXPECT_LE(most, 3 * 6 + 1);
}

TEST_F(DiskStoreTest, ShardsAreApartInOneDatabaseAndInItsBackup) {
  const Script one{.seed = 1};
  const Script other{.seed = 2};
  {
    const auto database = Must(OpenDatabase());
    std::vector<std::jthread> threads;
    for (const auto& [shard, script] : {std::pair(0, one), {1, one}, {300, other}}) {
      threads.emplace_back([store = Must(OpenDiskStore(database, shard)), script = script] {
        for (int step = 0; step < 9; ++step) Must(script.Play(step, *store));
      });
    }
    threads.clear();
    Must(DropDiskStore(*database, 1));
    Must(CopyState(state_, root_ / "copy"));
  }
  for (const auto& folder : {state_, root_ / "copy"}) {
    const auto database = Must(Database::Open(folder, {}));
    EXPECT_EQ(Must(one.Read(*Must(OpenDiskStore(database, 0)))), one.Expected(9).back());
    EXPECT_EQ(Must(one.Read(*Must(OpenDiskStore(database, 1)))), Holdings());
    EXPECT_EQ(Must(other.Read(*Must(OpenDiskStore(database, 300)))), other.Expected(9).back());
  }
}

TEST_F(DiskStoreTest, ABackupTakenDuringCommitsIsOneOfThem) {
  const Script script{.seed = 3};
  const std::vector<Holdings> expected = script.Expected(120);
  const auto store = Must(OpenStore());
  std::atomic<int> steps = 0;
  const std::jthread writer([&] {
    for (; steps < 120; ++steps) {
      Must(script.Play(steps, *store));
      std::this_thread::sleep_for(Duration(5));
    }
  });
  while (steps < 120) {
    const int at_least = steps;
    std::filesystem::remove_all(root_ / "copy");
    Must(CopyState(state_, root_ / "copy"));
    const auto copy = Must(OpenDiskStore(Must(Database::OpenToRead(root_ / "copy")), 0));
    const Holdings held = Must(script.Read(*copy));
    EXPECT_GE(StepsIn(held), at_least);
    EXPECT_EQ(held, expected.at(StepsIn(held)));
  }
}

}  // namespace
}  // namespace hindsight
