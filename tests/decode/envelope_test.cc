#include "tests/decode/decoding.h"

namespace hindsight {
namespace {

TEST(DebeziumTest, RowsAreEventsAndDeletesAreNot) {
  Decoding d({.labels = "envelope: debezium"}, kLabels);
  d.Send({R"({"op":"c","after":{"id":1,"label":1,"ts":1704067260000000}})",
          R"({"schema":{},"payload":{"op":"u","before":{"id":2,"label":1},
              "after":{"id":2,"label":0},"source":{"ts_ms":1704067320000}}})",
          R"({"op":"r","after":{"id":3,"label":1},"ts_ms":1704067380000})",
          R"({"op":"d","before":{"id":1,"label":1},"after":null})", "", R"({"op":"t"})"});
  using enum Verdict;
  ASSERT_THAT(d.Verdicts(), ElementsAre(kPositive, kNegative, kPositive));
  EXPECT_EQ(d.batch.labels[0].time, kNewYear + kMinute);
  EXPECT_EQ(d.batch.labels[1].time, kNewYear + 2 * kMinute);
  EXPECT_EQ(d.batch.labels[2].time, kNever);
  EXPECT_THAT(d.Reasons(), IsEmpty());
}

TEST(DebeziumTest, ADeleteRetractsWhenAskedTo) {
  Decoding d({.labels = "envelope: debezium, retract: [$delete]"}, kLabels);
  d.Send({R"({"op":"d","before":{"id":1,"label":1,"ts":5},"ts_ms":1704067260000})"});
  ASSERT_THAT(d.Verdicts(), ElementsAre(Verdict::kRetracted));
  EXPECT_EQ(d.batch.labels[0].time, kNewYear + kMinute);
}

TEST(DebeziumTest, ADateColumnCountsDays) {
  Decoding d({.labels = "envelope: debezium"}, kLabels);
  d.Send({R"({"op":"c","after":{"id":1,"label":1,"ts":19724}})"});
  ASSERT_EQ(d.batch.labels.size(), 1);
  EXPECT_EQ(d.batch.labels[0].time, kNewYear + kDay);
}

TEST(DebeziumTest, TheSchemaExplainsDecimalsAndDates) {
  Decoding d({"envelope: debezium, fields: {amount: amount}"});
  d.Send({R"({"schema":{"fields":[{"field":"after","fields":[
      {"field":"ts","name":"io.debezium.time.Date"},
      {"field":"score","name":"io.debezium.data.VariableScaleDecimal"},
      {"field":"amount","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}}]}]},
      "payload":{"op":"c","after":{"id":1,"ts":19724,"score":{"scale":3,"value":"Bw=="},"amount":"z8c="}}})"});
  ASSERT_THAT(d.Scores(), ElementsAre(0.007));
  EXPECT_EQ(d.batch.predictions[0].amount, -123.45);
  EXPECT_EQ(d.batch.predictions[0].time, kNewYear + kDay);
}

TEST(DebeziumTest, ADecimalWithNoSchemaNeedsItsScale) {
  const std::string_view record =
      R"({"op":"c","after":{"id":1,"score":{"scale":3,"value":"Bw=="},"amount":"MDk="}})";
  Decoding unstated({"envelope: debezium, fields: {amount: amount}"});
  unstated.Send({record});
  ASSERT_THAT(unstated.Reasons(), ElementsAre("bad_field"));
  EXPECT_THAT(unstated.batch.rejects[0].detail, HasSubstr("decimal_scales"));

  Decoding d({"envelope: debezium, fields: {amount: amount}, decimal_scales: {amount: 2}"});
  d.Send({record});
  ASSERT_THAT(d.Scores(), ElementsAre(0.007));
  EXPECT_EQ(d.batch.predictions[0].amount, 123.45);
}

TEST(CloudEventsTest, OneConfigReadsBothModes) {
  for (const char* fields : {"{id: payment}", "{id: data.payment, score: data.score}"}) {
    Decoding d({fmt::format(
        "envelope: cloudevents, fields: {}, filter: {{$header.ce_type: [scored]}}", fields)});
    d.Send({R"({"specversion":"1.0","id":"e1","type":"scored","time":"2024-01-02T00:00:00Z",
                "data":{"payment":"a","score":0.1}})",
            R"({"specversion":"1.0","id":"e2","type":"other","data":{}})"});
    d.Send({R"({"payment":"b","score":0.2})"},
           {{"ce_id", "e3"}, {"ce_type", "scored"}, {"ce_time", "2024-01-03T00:00:00Z"}});
    EXPECT_THAT(d.ids, ElementsAre("a", "b"));
    EXPECT_THAT(d.Each([](const Prediction& p) { return p.time; }),
                ElementsAre(kNewYear + kDay, kNewYear + 2 * kDay));
    EXPECT_THAT(d.Reasons(), IsEmpty());
  }
}

TEST(KserveTest, EachRowOfAResponseIsAPrediction) {
  Decoding d({"envelope: kserve"});
  d.Send({R"({"instances":[[1,2]]})"}, {{"ce_id", "r"}});
  d.Send({"binary"}, {{"ce_type", "org.kubeflow.serving.inference.request"}});
  d.Send(
      {R"({"predictions":[0.1,[0.8,0.2],{"id":"own","score":0.3}]})", R"({"predictions":[[0.4]]})"},
      {{"ce_id", "r"}, {"ce_inferenceservicename", "svc"}});
  d.Send(
      {R"({"model_name":"m","id":"q","outputs":[{"name":"n","datatype":"INT64","shape":[2],"data":[0,1]},
              {"name":"p","datatype":"FP32","shape":[2,2],"data":[0.5,0.5,0.4,0.6]}]})",
       R"({"specversion":"1.0","id":"s","data":{"predictions":[0.7]}})",
       R"({"id":"q","outputs":[{"shape":[2,2],"data":[0.5,0.5,0.4]}]})"});
  EXPECT_THAT(d.ids, ElementsAre("r:0", "r:1", "own", "r", "q:0", "q:1", "s"));
  EXPECT_THAT(d.Scores(), ElementsAre(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7));
  EXPECT_THAT(d.Models(), ElementsAre("svc", "svc", "svc", "svc", "m", "m", ""));
  EXPECT_THAT(d.Reasons(), ElementsAre("malformed"));
}

TEST(KserveTest, OutputsAreFieldsOfTheirRows) {
  const char* response =
      R"({"id":"q","outputs":[{"name":"p","shape":[2,2],"data":[[0.9,0.1],[0.2,0.8]]},
      {"name":"payment","shape":[2],"data":["a","b"]}]})";
  Decoding named({"envelope: kserve, fields: {id: payment, score: p.0}"});
  named.Send({response});
  EXPECT_THAT(named.ids, ElementsAre("a", "b"));
  EXPECT_THAT(named.Scores(), ElementsAre(0.9, 0.2));

  Decoding classes({"envelope: kserve, fields: {id: [id, $row], score: p}", "", "classes: [x, y]"});
  classes.Send({response});
  EXPECT_THAT(classes.ids, ElementsAre("q:0", "q:1"));
  EXPECT_THAT(classes.batch.class_scores, ElementsAre(0.9, 0.1, 0.2, 0.8));
}

}  // namespace
}  // namespace hindsight
