// The parts of a cluster that need no broker. tests/e2e/test_cluster.py has the rest.
#include <gtest/gtest.h>

#include "daemon/cluster/claims.h"
#include "daemon/cluster/event_pack.h"
#include "daemon/cluster/importing_store.h"
#include "daemon/cluster/row_retention.h"
#include "daemon/store/parted_values.h"
#include "lib/engine/memory_store.h"
#include "lib/join/stamp.h"

namespace hindsight {
namespace {

constexpr Time kNow = FromMillis(1'800'000'000'000);

EventBatch BatchOfCountries(const std::vector<std::string>& countries, Time time) {
  EventBatch batch;
  for (const std::string& country : countries) {
    batch.predictions.push_back(
        {.time = time, .first_slice = static_cast<uint32_t>(batch.slices.size())});
    batch.slices.push_back(batch.Keep(country));
  }
  return batch;
}

TEST(PartedValues, ComeBackWholeAfterAnyEarlierValue) {
  MemoryStore store;
  const auto save = [&](const std::optional<std::string>& value) {
    std::vector<Change> parts;
    ASSERT_TRUE(SplitIntoParts({"v", value}, *store.saved(), parts).ok());
    for (const Change& part : parts) EXPECT_LE(part.value.value_or("").size(), kValuePartBytes);
    ASSERT_TRUE(store.Commit(parts, {}).ok());
    EXPECT_TRUE(*JoinParts(store.saved())->Read("v") == value);
  };
  char fill = 'a';
  for (const size_t size :
       {2 * kValuePartBytes + 5, kValuePartBytes, size_t{3}, 2 * kValuePartBytes + 1})
    save(std::string(size, fill++));
  save(std::nullopt);
  EXPECT_FALSE(store.saved()->Read("v#2")->has_value());
}

TEST(RowRetention, KeepsEveryRowThatHasNotExpiredAndLittleMore) {
  constexpr Duration kKept = 10 * kDay;
  RowRetention retention;
  for (int64_t hour = 0; hour < 1000;
       ++hour) {  // A record an hour, stamped as far ahead as can be.
    const Time wall = kNow + hour * kHour;
    retention.Advance(hour + 1, wall, wall - kKept);
    const int64_t oldest_live = std::max<int64_t>(0, hour - kKept / kHour - 1);
    ASSERT_LE(retention.needed_from, oldest_live);
    ASSERT_GE(retention.needed_from, oldest_live - 26);
  }
  EXPECT_LE(retention.ends.size(), 12);
}

TEST(EventPack, CarriesEveryFieldAndRefusesACutPack) {
  const MonitorSettings monitor{
      .slices = {"s"}, .features = {{"n", true}, {"c", false}}, .classes = {"a", "b"}};
  EventBatch sent = BatchOfCountries({"DE"}, kNow);
  sent.predictions[0] = {{1, 2}, kNow, 0.25, sent.Keep("v7"), sent.Keep("block"), true, false, true,
                         0.5,    12.5, 99};
  sent.features = {{FeatureValue::Kind::kNumber, {}, 3.5},
                   {FeatureValue::Kind::kCategory, sent.Keep("web")}};
  sent.class_scores = {0.4, 0.6};
  EventPack pack;
  pack.Add(Origin{"topic", 3, 77});
  pack.Add(monitor, sent, sent.predictions[0]);
  pack.Add(Label{{3, 4}, kNever, Verdict::kPositive, 0, 0.1});
  pack.Add(Reject{EventKind::kLabel, RejectReason::kBadTime, kNever, {"topic", 1, 5}, "why"});

  EventBatch got;
  ASSERT_TRUE(UnpackEvents(pack.bytes(), monitor, got).ok());
  ASSERT_EQ(got.size(), 3);
  const auto fields = [](const EventBatch& batch) {
    const Prediction& p = batch.predictions[0];
    return std::tuple(p.id.high, p.id.low, ToMillis(p.time), p.score, batch.View(p.model),
                      batch.View(p.action), p.decision, p.held, p.acting, p.audit_rate, p.amount,
                      p.entity, batch.View(batch.slices[0]), batch.features[0].number,
                      batch.View(batch.features[1].category), batch.class_scores);
  };
  EXPECT_TRUE(fields(got) == fields(sent));
  EXPECT_EQ(got.predictions[0].origin.position, 77);
  EXPECT_TRUE(got.labels[0].time == kNever && got.labels[0].audit_rate == 0.1);
  EXPECT_EQ(got.rejects[0].detail, "why");
  EXPECT_FALSE(UnpackEvents(pack.bytes().substr(0, 30), monitor, got).ok());
}

TEST(Claims, AValueInUseKeepsItsPlaceAndAnIdleOneGivesItUp) {
  const MonitorSettings monitor{
      .windows = {{"7d", 7 * kDay}}, .slices = {"country"}, .caps = {.slice_values = 2}};
  Charter charter;
  const auto settle = [&](const std::vector<std::string>& countries, Time time) {
    int proposals = 0;
    for (; auto proposal = ClaimsFor(charter, monitor, BatchOfCountries(countries, time), time);
         ++proposals)
      charter.Apply(*proposal);
    return proposals;
  };
  const auto names = [&] {
    std::string all;
    for (const SliceValue& value : GrantedNames(charter, monitor).slice_values) all += value.value;
    return all;
  };
  settle({"a", "b", "c"}, kNow);
  EXPECT_EQ(settle({"a", "b", "c", "d"}, kNow + kSecond), 0);
  settle({"b", "c"}, kNow + 5 * kDay);
  EXPECT_EQ(names(), "ab");
  settle({"c", "d"}, kNow + 9 * kDay);
  EXPECT_EQ(names(), "(other)bc");
}

TEST(Charter, TakesTheFirstOfTwoRivalTerms) {
  Charter charter;
  const Terms first = charter.terms.Next(Terms::Phase::kRunning);
  charter.Apply({.terms = first});
  charter.Apply({.terms = Terms().Next(Terms::Phase::kAdopting)});
  EXPECT_EQ(charter.terms.cluster, first.cluster);
}

TEST(ImportingStore, KeepsOldRowsApartFromThoseThatHadExpired) {
  const std::string expired = ToBytes(Stamp{0, kNow - 2 * kDay});
  const std::string imported = ToBytes(Stamp{0, kNow - kDay});
  MemoryStore state;
  state.Put({1, 1}, expired);
  ImportingStore store(state);
  store.Begin(12345, {{0, kNow}});
  EXPECT_EQ(store.Get({1, 1}), "");
  store.Put({1, 1}, imported);
  EXPECT_EQ(store.Get({1, 1}), imported);
  store.End();
  EXPECT_EQ(store.Get({1, 1}), expired);
}

}  // namespace
}  // namespace hindsight
