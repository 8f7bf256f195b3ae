#include "lib/base/text.h"
#include "lib/decode/sample.h"
#include "tests/decode/decoding.h"

namespace hindsight {
namespace {

TEST(MappingTest, IdsAreTextAndKeepEveryDigit) {
  Decoding d({});
  for (const char* id : {"42", "\"42\"", "42.0", "\"042\"", "9007199254740993",
                         "18446744073709551615", "-123456789012345678901234567890"}) {
    d.Send({fmt::format(R"({{"id":{},"score":0}})", id)});
  }
  EXPECT_THAT(d.ids, ElementsAre("42", "42", "42", "042", "9007199254740993",
                                 "18446744073709551615", "-123456789012345678901234567890"));
  EXPECT_EQ(d.batch.predictions[0].id, MakeRowKey(StableHash("m"), "42"));
}

TEST(MappingTest, ARecordMayStartWithAByteOrderMark) {
  Decoding d({});
  d.Send({"\xEF\xBB\xBF{\"id\":1,\"score\":0.5}"});
  EXPECT_THAT(d.Scores(), ElementsAre(0.5));
}

TEST(MappingTest, PartsOfAnIdCannotRunTogether) {
  Decoding d({"fields: {id: [a, b]}"});
  d.Send({R"({"a":"x:y","b":"z","score":0})", R"({"a":"x","b":"y:z","score":0})",
          R"({"a":"x","b":7,"score":0})", R"({"a":"x","score":0})"});
  EXPECT_THAT(d.ids, ElementsAre("x\\:y:z", "x:y\\:z", "x:7"));
  EXPECT_THAT(d.Reasons(), ElementsAre("missing_id"));
}

TEST(MappingTest, ARecordCannotAskForUnboundedRoom) {
  std::string features = "threshold: 0.5, features: {";
  for (int i = 0; i < 200; ++i) features += fmt::format("f{}: numeric, ", i);
  Decoding d({.rest = features + "}"});
  const std::vector<std::string> events(5003, R"({"id":1,"score":0})");
  d.Send({fmt::format("[{}]", fmt::join(events, ","))});
  EXPECT_EQ(d.batch.predictions.size(), 5000);
  EXPECT_THAT(d.Reasons(), ElementsAre("too_large", "too_large", "too_large"));
}

TEST(MappingTest, EachFaultHasItsReasonAndShowsNoPayload) {
  const std::string long_id = fmt::format(R"({{"id":"{}","ts":1}})", std::string(1025, 'x'));
  for (const auto& [event, reason] : std::vector<std::pair<std::string, std::string>>{
           {"", "malformed"},
           {"secret", "malformed"},
           {"[7]", "malformed"},
           {R"({"id":1,"ts":1,"score":0} x)", "malformed"},
           {std::string(200, '[') + std::string(200, ']'), "too_large"},
           {std::string((8 << 20) + 1, ' '), "too_large"},
           {long_id, "too_large"},
           {R"({"id":"","ts":1,"score":0})", "missing_id"},
           {R"({"id":1.2345e17,"ts":1,"score":0})", "bad_field"},
           {R"({"id":"1.23457E+15","ts":1,"score":0})", "bad_field"},
           {R"({"id":1,"score":0})", "missing_time"},
           {R"({"id":1,"ts":"secret","score":0})", "bad_time"},
           {R"({"id":1,"ts":"03/04/2026","score":0})", "bad_time"},
           {R"({"id":1,"ts":"0001-01-01T00:00:00Z","score":0})", "bad_time"},
           {R"({"id":1,"ts":1,"score":NaN})", "missing_score"},
           {R"({"id":1,"ts":1,"score":"secret"})", "bad_score"},
           {R"({"id":1,"ts":1,"score":-Infinity})", "bad_score"},
           {R"({"id":1,"ts":1,"score":1e999})", "bad_score"},
           {R"({"id":1,"ts":1,"score":true})", "bad_score"},
           {R"({"id":1,"ts":1,"score":1.5})", "score_out_of_range"},
           {R"({"id":1,"ts":"1.70407E+12","score":0})", "bad_time"},
           {R"({"id":1,"ts":1,"score":0,"amount":2e15})", "bad_field"}}) {
    Decoding d({"fields: {amount: amount}"});
    d.timestamp = kNever;
    d.Send({event});
    ASSERT_THAT(d.Reasons(), ElementsAre(reason)) << event.substr(0, 60);
    EXPECT_THAT(d.batch.predictions, IsEmpty());
    EXPECT_EQ(d.batch.rejects[0].detail.find("secret"), std::string::npos);
  }
}

TEST(MappingTest, LabelWordsAreNeverGuessed) {
  using enum Verdict;
  Decoding d(
      {.labels = "positive: [1, true, fraud], ignore: [open], exclude: [test], retract: [oops]"},
      kLabels);
  for (const char* word : {"\" Fraud \"", "true", "1.0", "\"1\"", "0", "\"maybe\"", "2", "null",
                           "\"\"", "\"open\"", "\"test\"", "\"oops\""}) {
    d.Send({fmt::format(R"({{"id":1,"label":{}}})", word)});
  }
  EXPECT_THAT(d.Verdicts(), ElementsAre(kPositive, kPositive, kPositive, kPositive, kNegative,
                                        kUndecided, kUndecided, kUndecided, kExcluded, kRetracted));
  EXPECT_THAT(d.Reasons(), ElementsAre("unknown_label", "unknown_label"));
}

TEST(MappingTest, AnEventIsReadWithTheWordsOfTheSourceThatItNames) {
  Decoding d({.labels = "fields: {source: via}, sources: {review: {positive: [bad]}, "
                        "chargeback: {every_event_is: positive, retract: [won]}}"},
             kLabels);
  d.Send({R"({"id":1,"via":"review","label":"bad"})", R"({"id":1,"via":"Chargeback"})",
          R"({"id":1,"via":"chargeback","label":"won"})", R"({"id":1,"via":"other","label":0})"});
  using enum Verdict;
  EXPECT_THAT(d.Verdicts(), ElementsAre(kPositive, kPositive, kRetracted, kNegative));
  EXPECT_EQ(d.monitor.labels.sources[d.batch.labels[1].source].name, "chargeback");
  EXPECT_EQ(d.batch.labels[3].source, 0);
}

TEST(MappingTest, OnlyTheDecisionAmongOptionalFieldsMustBeThere) {
  Decoding d(
      {"fields: {decision: d, held: h, acting: a, amount: m, audit_rate: r, entity: e}, "
       "held_values: [block]"});
  d.Send({R"({"id":1,"score":0,"d":"TRUE","h":"Block","a":1,"m":"12.5","r":0.1,"e":7})",
          R"({"id":2,"score":0,"d":0,"h":"pass","a":"NULL","m":"n/a","r":0,"e":[]})",
          R"({"id":3,"score":0,"a":false})", R"({"id":4,"score":0})",
          R"({"id":5,"score":0,"d":"perhaps"})"});
  ASSERT_THAT(d.ids, ElementsAre("1", "2", "3"));
  const auto fields = [&](size_t place) {
    const Prediction& p = d.batch.predictions[place];
    return std::tuple(p.decision, p.held, p.acting, p.amount, p.audit_rate, p.entity);
  };
  EXPECT_EQ(fields(0), std::tuple(true, true, true, 12.5, 0.1, StableHash("7")));
  EXPECT_EQ(fields(1), std::tuple(false, false, std::nullopt, 0, 0, 0U));
  EXPECT_THAT(d.Reasons(), ElementsAre("bad_field", "bad_field"));
}

TEST(MappingTest, AnUnreadableOptionalFieldIsACountedReject) {
  for (const std::string field : {R"("h":"yes")", R"("a":"?")", R"("m":"lots")", R"("m":[1])",
                                  R"("m":true)", R"("r":"some")", R"("r":5)", R"("r":-0.1)"}) {
    Decoding d({"fields: {held: h, acting: a, amount: m, audit_rate: r}"});
    d.Send({R"({"id":1,"score":0,)" + field + "}"});
    ASSERT_THAT(d.Reasons(), ElementsAre("bad_field")) << field;
    EXPECT_THAT(d.batch.rejects[0].detail, HasSubstr(fmt::format("`{}`", field[1])));
    EXPECT_THAT(d.ids, IsEmpty());
  }
  Decoding d({.labels = "fields: {audit_rate: r}"}, kLabels);
  d.Send({R"({"id":1,"label":1,"r":5})", R"({"id":2,"label":1,"r":"5%"})"});
  EXPECT_THAT(d.Reasons(), ElementsAre("bad_field"));
  EXPECT_EQ(d.batch.labels.at(0).audit_rate, 0.05);
}

TEST(MappingTest, ANullWordIsNoDecision) {
  Decoding d({"fields: {decision: d}, decision_values: [block]"});
  d.Send({R"({"id":1,"score":0,"d":"pass"})", R"({"id":2,"score":0,"d":"NULL"})"});
  EXPECT_THAT(d.ids, ElementsAre("1"));
  EXPECT_THAT(d.Reasons(), ElementsAre("bad_field"));
}

TEST(MappingTest, SliceValuesKeepTheirBytesAndStayDistinct) {
  Decoding d({.rest = "threshold: 0.5, slices: [s]"});
  const std::string vast(400'000, 'x');
  for (const std::string& value : std::vector<std::string>{
           "a\xFF", "a\xFE\\u00e9é", "\\ud83d", "\xFF\\ud83d\\ude00", vast + "a", vast + "b"}) {
    d.Send({fmt::format(R"({{"id":1,"score":0,"s":"{}"}})", value)});
  }
  const std::vector<std::string_view> slices = d.Slices();
  ASSERT_EQ(slices.size(), 6);
  EXPECT_THAT(std::span(slices).first(4), ElementsAre("a\xFF", "a\xFEéé", "\xED\xA0\xBD", "\xFF😀"));
  EXPECT_NE(slices[4], slices[5]);
  EXPECT_LT(d.batch.text.size(), 1000);
}

TEST(MappingTest, FeaturesTellMissingFromWrong) {
  using enum FeatureValue::Kind;
  Decoding d(
      {.rest = "threshold: 0.5, features: {a: numeric, b: numeric, c: numeric, d: categorical}"});
  d.Send({R"({"id":1,"score":0,"a":"2.5","b":NaN,"c":"x","d":3})"});
  std::vector<FeatureValue::Kind> kinds;
  for (const FeatureValue& feature : d.batch.features) kinds.push_back(feature.kind);
  ASSERT_THAT(kinds, ElementsAre(kNumber, kMissing, kWrongType, kCategory));
  EXPECT_EQ(d.batch.features[0].number, 2.5);
  EXPECT_EQ(d.batch.View(d.batch.features[3].category), "3");
}

TEST(MappingTest, ClassScoresComeByPlaceOrByName) {
  Decoding d({.rest = "classes: ['1', '0', a.b]"});
  d.Send({R"({"id":1,"score":[0.1,0.2,0.7]})", R"({"id":1,"score":{"0":0.2,"a.b":0.7,"1":0.1}})",
          R"({"id":1,"score":"[0.1 0.2 0.7]"})"});
  EXPECT_THAT(d.batch.class_scores, ElementsAre(0.1, 0.2, 0.7, 0.1, 0.2, 0.7, 0.1, 0.2, 0.7));
  d.Send({R"({"id":1,"score":[0.1,0.2,0.3,0.4]})", R"({"id":1,"score":{"0":1}})",
          R"({"id":1,"score":0.5})"});
  EXPECT_THAT(d.Reasons(), ElementsAre("bad_score", "missing_score", "bad_score"));
}

TEST(MappingTest, OneEventMayHoldSeveralModels) {
  Decoding d({"fields: {score: {v7: s.old, v8: s.new}, acting: used, decision: d}"});
  d.Send({R"({"id":1,"s":{"old":0.1,"new":0.2},"used":"v8","d":1})",
          R"({"id":2,"s":{"old":0.3},"d":0})", R"({"id":3,"d":0})"});
  EXPECT_THAT(d.Scores(), ElementsAre(0.1, 0.2, 0.3));
  EXPECT_THAT(d.Models(), ElementsAre("v7", "v8", "v7"));
  EXPECT_THAT(d.Each([](const Prediction& p) { return p.decision; }),
              ElementsAre(std::nullopt, true, false));
  EXPECT_THAT(d.Reasons(), ElementsAre("missing_score"));
}

TEST(MappingTest, PathsReachIntoArraysKeysAndHeaders) {
  Decoding d(
      {"fields: {id: $key.k, score: out.0.data.1, model: $header.m, time: $timestamp}, "
       "filter: {kind: [score]}",
       "", "threshold: 0.5, slices: [user.country, $key]"});
  d.key = R"({"k":5})";
  d.Send(
      {R"({"kind":"Score","out":[{"data":[0.9,0.1]}],"user.country":"DE"})", R"({"kind":"label"})"},
      {{"m", "v1"}, {"m", "v2"}});
  EXPECT_THAT(d.ids, ElementsAre("5"));
  EXPECT_THAT(d.Scores(), ElementsAre(0.1));
  EXPECT_THAT(d.Models(), ElementsAre("v2"));
  EXPECT_THAT(d.Slices(), ElementsAre("DE", d.key));
  EXPECT_EQ(d.batch.predictions[0].time, kNewYear);
  EXPECT_THAT(d.Reasons(), IsEmpty());
}

TEST(SampleTest, ListsEveryPlainValueInOrder) {
  std::vector<std::string> listed;
  for (const SampleField& field : Must(ListFields({R"({"b":{"c":[1.5,"x"]},"a":null,"t":true})"},
                                                  {}, Format::kJson, nullptr))) {
    listed.push_back(fmt::format("{}={}", field.path, field.text));
  }
  EXPECT_THAT(listed, ElementsAre("b.c.0=1.5", "b.c.1=x", "a=", "t=true"));
}

}  // namespace
}  // namespace hindsight
