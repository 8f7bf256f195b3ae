// The engine's main promise: its state is a function of the set of events.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "lib/engine/merged_snapshot.h"
#include "tests/engine/engine_driver.h"

namespace hindsight {
namespace {

constexpr Time kEnd = kStart + 900 * kDay + 7 * kHour + 13 * kMinute;

std::vector<AnyEvent> RandomEvents(std::mt19937_64& random) {
  const auto pick = [&](const auto& options) {
    return *(options.begin() + random() % options.size());
  };
  std::vector<AnyEvent> events;
  for (int row = 0; row < 1500; ++row) {
    const std::string id = std::to_string(row);
    // As many in the last hour as in the last years, so that every width of pane is used.
    const Time time =
        kEnd -
        Duration(1 + random() % pick(std::array{kHour, 2 * kDay, 60 * kDay, 900 * kDay}).count());
    for (const char* model : {"a", "b", "c"}) {
      if (random() % 2 == 0) continue;
      events.emplace_back(Scored{id, time - Duration(random() % 3000), (random() % 100'000) / 1e5,
                                 model, pick(std::array{"DE", "FR", ""}),
                                 pick(std::array{"review", "block", "call"}),
                                 pick(std::array{0.0, 0.0, 0.3})});
    }
    for (uint64_t labels = random() % 4; labels > 0; --labels) {
      events.emplace_back(
          Labelled{id, std::min(time + static_cast<int>(random() % 13) * kDay, kEnd - kSecond),
                   static_cast<Verdict>(random() % 4), static_cast<uint16_t>(random() % 2)});
    }
  }
  return events;
}

std::map<std::string, std::string> Contents(const MonitorSnapshot& snapshot, Span span = {}) {
  std::vector<Selection> selections;
  for (const std::string model : {"a", "b", "c", "(acting)"}) {
    selections.push_back({model});
    for (const SliceValue& value : snapshot.slice_values()) selections.push_back({model, value});
  }
  for (const auto& [first, second] : snapshot.pairs()) {
    selections.push_back({.model = first, .part = Selection::Part::kPair, .partner = second});
  }
  std::map<std::string, std::string> contents;
  for (const Selection& selection : selections) {
    const std::string name =
        selection.model + " " + selection.partner + (selection.slice ? selection.slice->value : "");
    Must(snapshot.Visit(selection, span, [&](Span pane, const Tally& tally) {
      // A sum of hashes, since `(acting)` visits a pane once for each model, in no set order.
      std::string& hashes =
          contents[fmt::format("{} {} {}", name, ToMillis(pane.from), ToMillis(pane.to))];
      hashes =
          std::to_string(std::stoull(hashes.empty() ? "0" : hashes) + StableHash(ToBytes(tally)));
    }));
  }
  const Ledger& ledger = snapshot.ledger();
  contents["ledger"] =
      ToBytes(std::vector{ledger.labels.late, ledger.labels.unmatched,
                          ledger.labels.read - ledger.labels.duplicate,
                          ledger.predictions.read - ledger.predictions.duplicate}) +
      ToBytes(ledger.predictions_by_action) + ToBytes(ledger.sides) + ToBytes(ledger.sources);
  return contents;
}

TEST(EngineOrderTest, ShufflesRepeatsCheckpointsAndRestartsChangeNothing) {
  for (int seed = 0; seed < 4; ++seed) {
    std::mt19937_64 random(seed);
    MonitorSettings settings = PlainMonitor();
    settings.champion = seed % 2 == 0 ? "a" : "";
    settings.labels.resolve = seed < 2 ? Resolve::kLatest : Resolve::kAnyPositive;
    std::vector<AnyEvent> events = RandomEvents(random);

    EngineDriver calm(settings);
    calm.engine().Foresee(kEnd);
    calm.Feed(events);

    for (size_t repeats = events.size() / 3; repeats > 0; --repeats)
      events.push_back(events[random() % events.size()]);
    std::ranges::shuffle(events, random);
    EngineDriver rough(settings);
    std::vector<Snapshot> held;
    for (size_t next = 0; next < events.size();) {
      const size_t end = std::min(events.size(), next + 1 + random() % 300);
      const double left = 1 - static_cast<double>(next) / events.size();
      rough.engine().Foresee(
          kEnd - Duration(static_cast<int64_t>(std::pow(left, 8) * (900 * kDay).count())));
      rough.Feed({events.begin() + next, events.begin() + end});
      next = end;
      if (random() % 3 == 0) held.push_back(rough.engine().TakeSnapshot());
      if (random() % 3 == 0) {
        Must(rough.engine().Checkpoint());
        EXPECT_EQ(rough.engine().unsaved_bytes(), 0);
        if (random() % 2 == 0) rough.Reopen();
      }
    }
    const auto expected = Contents(*calm.At(kEnd));
    EXPECT_GT(expected.size(), 1000);
    EXPECT_TRUE(Contents(*rough.At(kEnd)) == expected) << "seed " << seed;
  }
}

TEST(EngineOrderTest, ShardsMergeIntoWhatOneEngineShows) {
  std::mt19937_64 random(5);
  MonitorSettings settings = PlainMonitor();
  settings.champion = "a";
  const std::vector<AnyEvent> events = RandomEvents(random);
  EngineDriver whole(settings);
  whole.Feed(events);

  std::vector<std::shared_ptr<const MonitorSnapshot>> shards;
  for (uint64_t shard = 0; shard < 3; ++shard) {
    std::vector<AnyEvent> own = events;
    std::erase_if(own, [&](const AnyEvent& event) {
      return std::visit([&](const auto& one) { return StableHash(one.id) % 3 != shard; }, event);
    });
    EngineDriver driver(settings);
    driver.Feed(own);
    shards.push_back(driver.At(kEnd));
  }
  const PlacedNames all{{"a", "b", "c"}, {{"country", "DE"}, {"country", "FR"}}};
  const auto merged = MergeShards(shards, all);
  // Further back, each shard keeps apart the first days that it saw, so only the totals agree.
  const Span history{kEnd - 730 * kDay};
  EXPECT_TRUE(Contents(*merged, history) == Contents(*whole.At(kEnd), history));
  EXPECT_EQ(ToBytes(Must(merged->Read({"b"}, {}))), ToBytes(Must(whole.At(kEnd)->Read({"b"}, {}))));

  const auto capped = MergeShards(shards, {{"a"}, {{"country", "DE"}}});
  const auto single = whole.At(kEnd);
  EXPECT_EQ(Rows(*capped, {"(other)", SliceValue{"country", "(other)"}}),
            Rows(*single, {"b", SliceValue{"country", "FR"}}) +
                Rows(*single, {"c", SliceValue{"country", "FR"}}));
}

TEST(EngineOrderTest, ShardsMergeEachChangeOfAKey) {
  const auto changed_twice = [](Duration lag) {
    MonitorSettings settings = PlainMonitor();
    EngineDriver driver(settings);
    for (const int day : {1, 2}) {
      driver.Feed({Scored{std::to_string(day), kStart + day * kDay + lag}});
      settings.threshold = day / 10.0;
      Must(driver.Reconfigure(settings));
    }
    return driver.At(kStart + 3 * kDay);
  };
  const auto latest = changed_twice(kHour);
  ASSERT_EQ(latest->ledger().changes.size(), 2);
  const auto merged = MergeShards({changed_twice({}), latest, changed_twice(kMinute)}, {});
  EXPECT_EQ(ToBytes(merged->ledger().changes), ToBytes(latest->ledger().changes));
}

TEST(EngineOrderTest, ASnapshotNeverChanges) {
  std::mt19937_64 random(7);
  const std::vector<AnyEvent> events = RandomEvents(random);
  EngineDriver driver;
  driver.Feed({events.begin(), events.begin() + 2000});
  const auto snapshot = driver.At(kEnd);
  const auto before = Contents(*snapshot);
  driver.Feed({events.begin() + 2000, events.end()});
  driver.At(kEnd + 3 * kDay);
  Must(driver.engine().Checkpoint());
  EXPECT_TRUE(Contents(*snapshot) == before);
}

}  // namespace
}  // namespace hindsight
