// Bytes that no serializer would write. tests/e2e/test_formats.py has those that the official do.

#include "lib/decode/sample.h"
#include "tests/decode/decoding.h"

namespace hindsight {
namespace {

using std::string_literals::operator""s;

HeldSchemas FileOf(const std::string& text) {
  HeldSchemas schemas;
  schemas.files["f"] = text;
  return schemas;
}

// A record of an id, a score and then a field of this type.
std::string AvroWith(std::string_view type) {
  return fmt::format(R"({{"type":"record","name":"P","fields":[{{"name":"id","type":"long"}},
      {{"name":"score","type":"int"}},{{"name":"x","type":{}}}]}})",
                     type);
}

TEST(AvroTest, WhatARecordClaimsCostsNothing) {
  const std::string vast = "\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F";
  for (const auto& [type, bytes, reason] : std::vector<std::array<std::string, 3>>{
           {R"("string")", vast, "malformed"},
           {R"("bytes")", "\x01", "malformed"},
           {R"({"type":"array","items":"null"})", vast + '\0', "malformed"},
           {R"({"type":"enum","name":"E","symbols":["A"]})", "\x02", "malformed"},
           {R"(["null","long"])", "\x04", "malformed"},
           {R"("long")", "\x02\x02", "malformed"},
           {R"("P")", std::string(1000, '\2'), "too_large"}}) {
    Decoding d({"format: avro, schema_file: f"}, {}, FileOf(AvroWith(type)));
    d.Send({"\x02\x02" + bytes});
    EXPECT_THAT(d.Reasons(), ElementsAre(reason)) << type;
  }
}

TEST(AvroTest, ALocalSchemaReadsBareAndFramedRecords) {
  Decoding d({"format: avro, schema_file: f"}, {}, FileOf(AvroWith(R"("string")")));
  d.Send({"\0\2\6abc"s, "\0\0\0\0\7\4\2\6abc"s});
  EXPECT_THAT(d.ids, ElementsAre("0", "2"));
}

TEST(AvroTest, ASchemaThatCannotBeFetchedLeavesTheBatchAlone) {
  Decoding d({"format: avro"});
  d.schemas.by_id["7"] = {Format::kAvro, {{"", AvroWith(R"("null")")}}};
  d.schemas.by_id["8"] = {Format::kAvro, {{"", AvroWith(R"("Undefined")")}}};
  d.schemas.by_id["9"] = {Format::kProtobuf, {{"", "message M {}"}}};
  d.schemas.away = true;
  EXPECT_TRUE(absl::IsUnavailable(d.decoder->Decode({"\0\0\0\0\7\2\2"s}, d.batch)));
  EXPECT_EQ(d.batch.size(), 0);

  d.schemas.away = false;
  d.Send({"\0\0\0\0\7\2\2"s, "\0\0\0\0\6\2\2"s, "\0\0\0\0\x08\2\2"s, "\0\0\0\0\x09\2\2"s, "{}"});
  EXPECT_THAT(d.ids, ElementsAre("1"));
  EXPECT_THAT(d.Reasons(),
              ElementsAre("unknown_schema", "unknown_schema", "unknown_schema", "malformed"));
}

constexpr const char* kSmallProto =
    "syntax = 'proto3'; message P { int64 id = 1; double score = 2; int64 ts = 3; P next = 4; }";

TEST(ProtobufTest, AFieldLeftOutIsZeroButATimeLeftOutIsMissing) {
  Decoding d({"format: protobuf, schema_file: f"}, {}, FileOf(kSmallProto));
  d.Send({"\x08\x05"});
  ASSERT_THAT(d.Scores(), ElementsAre(0));
  EXPECT_EQ(d.batch.predictions[0].time, kNewYear);
}

TEST(ProtobufTest, DamageIsMalformed) {
  for (const std::string& bytes :
       {""s, "\x08"s, "\x10\x01"s, "\x2A\xFF\xFF\xFF\xFF\x0F"s, "\x2B"s, "\0\0\0\0\1\xFF\x7F"s}) {
    Decoding d({"format: protobuf, schema_file: f"}, {}, FileOf(kSmallProto));
    d.Send({bytes});
    EXPECT_THAT(d.Reasons(), ElementsAre("malformed")) << testing::PrintToString(bytes);
  }
}

TEST(ProtobufTest, SamplesListNestedFields) {
  HeldSchemas schemas = FileOf(kSmallProto);
  std::map<std::string, std::string> listed;
  for (const SampleField& field : Must(ListFields(
           {"\x08\x05\x22\x02\x08\x06"}, {.schema_file = "f"}, Format::kProtobuf, &schemas))) {
    listed[field.path] = field.text;
  }
  EXPECT_EQ(listed["id"], "5");
  EXPECT_EQ(listed["next.id"], "6");
}

TEST(SchemaFileTest, AMistakeInItIsAnErrorAtTheStart) {
  for (const auto& [stream, text, cause] : std::vector<std::array<std::string, 3>>{
           {"format: avro, schema_file: g", "", "cannot read g"},
           {"format: avro, schema_file: f", AvroWith(R"("Money")"), "Money is not defined"},
           {"format: protobuf, schema_file: f", "syntax = 'proto3';\nmessage {", "line 2"},
           {"format: protobuf, schema_file: f", "syntax = 'proto3'; import 'h';", "cannot read h"},
           {"format: protobuf, schema_file: f, message: Q", kSmallProto, "no message Q"}}) {
    const MonitorSettings monitor = MonitorYaml{stream}.Parse();
    HeldSchemas schemas = FileOf(text);
    const absl::Status status =
        MakeDecoder(monitor, {}, monitor.predictions.format, &schemas).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_THAT(status.ToString(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace hindsight
