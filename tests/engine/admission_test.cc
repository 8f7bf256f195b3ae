// Expiry, caps and changes of config: the rules that depend on when an event is read.
#include <gmock/gmock.h>

#include "tests/engine/engine_driver.h"

namespace hindsight {
namespace {

Selection InCountry(const std::string& value) { return {"default", SliceValue{"country", value}}; }

TEST(EngineExpiryTest, ARowIsKeptForHorizonPlusGraceAndItsCountsForGood) {
  EngineDriver driver;
  driver.Feed({Scored{"kept", kStart + kHour}, Scored{"gone", kStart - kHour}});
  driver.At(kStart + 12 * kDay);
  driver.Feed({Labelled{"kept", kStart + kDay}, Labelled{"gone", kStart + kDay},
               Scored{"gone", kStart - kHour}, Labelled{"old", kStart - kHour}});
  const auto snapshot = driver.At(kStart + 2000 * kDay);
  EXPECT_EQ(Rows(*snapshot), 2);
  EXPECT_EQ(Positives(*snapshot), 1);
  EXPECT_EQ(snapshot->ledger().predictions.expired, 1);
  EXPECT_EQ(snapshot->ledger().labels.expired, 1);
  EXPECT_EQ(snapshot->ledger().labels.unmatched, 1);
}

TEST(EngineClockTest, EveryWindowIsAtMostASeventhTooLong) {
  MonitorSettings settings = PlainMonitor();
  settings.windows.clear();
  for (const Duration length :
       {10 * kSecond, 5 * kMinute, 90 * kMinute, kDay, 3 * kDay, 7 * kDay}) {
    settings.windows.push_back({FormatDuration(length), length});
  }
  EngineDriver driver(settings);
  std::vector<Time> times;
  Time now = kStart;
  for (int step = 0; step < 400; ++step) {
    times.push_back(now);
    driver.Feed({Scored{std::to_string(step), now}});
    now += Duration(int64_t{1} << (step * 7 % 27));
    const auto snapshot = driver.At(now);
    for (const Window& window : settings.windows) {
      const Span span = snapshot->Fresh(window);
      ASSERT_GE(span.to - span.from, *window.length);
      ASSERT_LE(span.to - span.from, *window.length * 8 / 7);
      ASSERT_EQ(Rows(*snapshot, {"default"}, span),
                std::ranges::count_if(times, [&](Time t) { return t >= span.from; }));
    }
  }
}

TEST(EngineClockTest, ARowTimedAheadWaitsForTheClock) {
  EngineDriver driver;
  driver.At(kStart);
  driver.Feed({Scored{"soon", kStart + 30 * kMinute}, Scored{"absurd", kStart + 61 * kMinute}},
              {kStart});
  const Window week{"7d", 7 * kDay};
  for (const auto& [minutes, rows] : {std::pair{29, 0}, {31, 1}, {90, 1}}) {
    const auto snapshot = driver.At(kStart + minutes * kMinute);
    EXPECT_EQ(Rows(*snapshot, {"default"}, snapshot->Fresh(week)), rows);
    EXPECT_EQ(snapshot->ledger().predictions.rejected_total(), 1);
  }
}

TEST(EngineCapTest, AValueOutOfEveryWindowGivesItsPlaceBack) {
  MonitorSettings settings = PlainMonitor();
  settings.caps.slice_values = 1;
  settings.labels.horizon = 90 * kDay;
  EngineDriver driver(settings);
  driver.Feed({Scored{"1", kStart, 0.9, "", "DE"}, Scored{"2", kStart, 0.9, "", "FR"}});
  EXPECT_EQ(Rows(*driver.At(kStart + 32 * kDay), InCountry("DE")), 1);
  Must(driver.engine().Checkpoint());

  driver.Feed({Scored{"3", kStart + 32 * kDay, 0.9, "", "IT"}, Labelled{"1", kStart + 32 * kDay}});
  const auto snapshot = driver.At(kStart + 33 * kDay);
  EXPECT_EQ(snapshot->slice_values().size(), 2);
  EXPECT_EQ(Rows(*snapshot, InCountry("IT")), 1);
  EXPECT_EQ(Rows(*snapshot, InCountry("(other)")), 2);
  EXPECT_EQ(Positives(*snapshot, InCountry("(other)")), 1);
}

TEST(EngineCapTest, ModelsPastTheCapAreStillSeparateRows) {
  MonitorSettings settings = PlainMonitor();
  settings.caps.models = 1;
  EngineDriver driver(settings);
  driver.Feed({Scored{"1", kStart, 0.9, "a"}, Scored{"1", kStart, 0.9, "b"},
               Scored{"1", kStart, 0.9, "c"}, Scored{"1", kStart, 0.9, "c"}});
  EXPECT_EQ(Rows(*driver.At(kStart + kHour), {"(other)"}), 2);
}

TEST(EngineConfigTest, OldRowsKeepTheirThresholdHorizonAndPanes) {
  EngineDriver driver;
  driver.Feed({Scored{"old", kStart + kMinute, 0.6, "", "DE"}});
  driver.At(kStart + 5 * kHour);

  MonitorSettings changed = PlainMonitor();
  changed.threshold = 0.7;
  changed.labels.horizon = kHour;
  changed.slices = {"channel"};
  changed.windows.push_back({"6h", 6 * kHour});
  Must(driver.Reconfigure(changed));
  driver.Feed({Scored{"new", kStart + 5 * kHour, 0.6, "", "web"},
               Labelled{"old", kStart + 7 * kHour}, Labelled{"new", kStart + 7 * kHour}});

  const auto snapshot = driver.At(kStart + 8 * kHour);
  EXPECT_EQ(RowsWhere(*snapshot, {"default"}, {}, [](Stratum s) { return s.flagged; }), 1);
  EXPECT_EQ(Positives(*snapshot), 1);
  EXPECT_EQ(snapshot->ledger().labels.late, 1);
  EXPECT_EQ(Rows(*snapshot, {"default", SliceValue{"channel", "web"}}), 1);
  EXPECT_EQ(snapshot->ledger().changes.size(), 4);
  Must(snapshot->Visit({"default"}, {}, [](Span, const Tally& tally) {
    for (const auto& entry : tally.scores.entries()) EXPECT_GT(entry.count, 0);
  }));
}

TEST(EngineConfigTest, AChangeOfScaleIsRefusedByName) {
  EngineDriver driver;
  driver.Feed({Scored{"1", kStart}});
  MonitorSettings changed = PlainMonitor();
  changed.score.higher_is_positive = false;
  EXPECT_THAT(std::string(driver.Reconfigure(changed).message()),
              testing::HasSubstr("score.direction"));
  EXPECT_TRUE(driver.At(kStart + kHour)->settings().score.higher_is_positive);
}

TEST(EngineConfigTest, ARemovedMonitorComesBackWhole) {
  EngineDriver driver;
  driver.Feed({Scored{"1", kStart}});
  Must(driver.engine().Reconfigure({}));
  Must(driver.engine().Checkpoint());
  driver.Reopen();
  driver.Feed({Labelled{"1", kStart}});
  EXPECT_EQ(Positives(*driver.At(kStart + kHour)), 1);
}

TEST(EngineConfigTest, ARemovedMonitorsRowsGoAWeekAfterItsLastHorizon) {
  EngineDriver driver;
  driver.Feed({Scored{"early", kStart - 20 * kDay}, Scored{"1", kStart}, Labelled{"x", kStart}});
  Must(driver.engine().Reconfigure({}));
  driver.engine().Advance(kStart + 17 * kDay);
  EXPECT_EQ(driver.engine().expiries().front().before, kNever);
  driver.engine().Advance(kStart + 18 * kDay);
  EXPECT_GT(driver.engine().expiries().front().before, kStart);

  // Back in the config, it cannot match the label that it missed, so that silence is no negative.
  Must(driver.Reconfigure(PlainMonitor()));
  driver.Feed({Labelled{"1", kStart + kDay}, Scored{"2", kStart + kDay}});
  const auto snapshot = driver.At(kStart + 18 * kDay);
  EXPECT_EQ(Rows(*snapshot), 3);
  EXPECT_EQ(RowsWhere(*snapshot, {"default"}, {}, [](Stratum s) { return s.doubtful; }), 1);
}

TEST(EngineLossTest, ImportedLabelsMendALossOnlyForRowsThatAreKept) {
  EngineDriver driver;
  driver.Feed({Scored{"gone", kStart + 12 * kDay}, Scored{"kept", kStart + 19 * kDay}});
  const Loss loss{EventKind::kLabel, "labels", 5, kStart + 20 * kDay, kStart + 21 * kDay};
  driver.engine().RecordLoss(0, loss);
  const auto doubtful = [&] {
    return RowsWhere(*driver.At(kStart + 27 * kDay), {"default"}, {},
                     [](Stratum s) { return s.doubtful; });
  };
  driver.engine().RecordImportedLabels(0, {loss.from + kHour, loss.to});
  EXPECT_EQ(doubtful(), 2);
  driver.engine().RecordImportedLabels(0, {loss.from, loss.to});
  EXPECT_EQ(doubtful(), 1);
}

TEST(EngineLossTest, RowsWhoseLabelsMayBeLostAreDoubtful) {
  EngineDriver driver;
  driver.engine().RecordTrimmedLabels(0, kStart + kHour);
  driver.Feed({Scored{"trimmed", kStart}, Scored{"sound", kStart + 2 * kHour},
               Scored{"lost", kStart + 15 * kDay}, Scored{"after", kStart + 22 * kDay}});
  const auto doubtful = [&] {
    return RowsWhere(*driver.At(kStart + 30 * kDay), {"default"}, {},
                     [](Stratum s) { return s.doubtful; });
  };
  EXPECT_EQ(doubtful(), 1);
  driver.engine().RecordLoss(
      0, {EventKind::kLabel, "labels", 5, kStart + 20 * kDay, kStart + 21 * kDay});
  EXPECT_EQ(doubtful(), 2);
}

}  // namespace
}  // namespace hindsight
