#include "lib/base/parse_time.h"
#include "lib/decode/csv_decoder.h"
#include "tests/decode/decoding.h"

namespace hindsight {
namespace {

using TextRow = std::vector<std::string_view>;

struct CsvDecoding : Decoded {
  explicit CsvDecoding(const TextRow& header, const MonitorYaml& yaml = {})
      : monitor(yaml.Parse()), decoder(monitor, {}, header) {}

  std::string Send(const TextRow& row) {
    return std::string(decoder.Decode(row, {}, batch).message());
  }

  MonitorSettings monitor;
  CsvDecoder decoder;
};

TEST(CsvTest, HeadersMatchWhateverTheirCaseAndSpaces) {
  CsvDecoding d({"\xEF\xBB\xBFID", "note", " Score ", "TS"});
  EXPECT_EQ(d.decoder.found_columns(), 3);
  for (const TextRow& row : std::vector<TextRow>{{"a", "", "0,25", "2024-01-01", ""},
                                                 {"", " "},
                                                 {"id", "note", "score", "ts"},
                                                 {"b", "", "0", "25", "2024-01-01"}}) {
    EXPECT_EQ(d.Send(row), "");
  }
  EXPECT_THAT(d.Scores(), ElementsAre(0.25));
  EXPECT_THAT(d.Reasons(), ElementsAre("malformed"));
}

TEST(CsvTest, NamesTheColumnsThatAreMissingOrRepeated) {
  std::vector<std::string> required;
  const CsvDecoding lacking({"id", "ts"});
  for (const MissingColumn& column : lacking.decoder.missing_columns()) {
    if (column.required) required.push_back(column.path);
  }
  EXPECT_THAT(required, ElementsAre("score"));
  EXPECT_THAT(CsvDecoding({"id", "ts", "score", "score"}).Send({"a", "1", "0", "1"}),
              HasSubstr("several columns are named `score`"));
}

TEST(CsvTest, AnAmbiguousRowFailsUntilAnotherSettlesIt) {
  CsvDecoding d({"id", "ts", "score", "amount"}, {"fields: {amount: amount}"});
  const TextRow row = {"a", "03/04/2026", "1", "1,234"};
  EXPECT_THAT(d.Send(row), HasSubstr("date_order"));
  d.decoder.Study(TextRow{"b", "25/04/2026", "1", "5"});
  EXPECT_THAT(d.Send(row), HasSubstr("decimal_mark"));
  EXPECT_EQ(d.batch.size(), 0);
  d.decoder.Study(TextRow{"c", "", "0.5", ""});
  ASSERT_EQ(d.Send(row), "");
  EXPECT_EQ(d.batch.predictions[0].time, ParseTime("2026-04-03"));
  EXPECT_EQ(d.batch.predictions[0].amount, 1234);
}

TEST(CsvTest, SerialDaysAndCompactDatesAreNotTakenForSecondsIn1970) {
  EXPECT_THAT(CsvDecoding({"id", "ts", "score"}).Send({"a", "46095.5", "1"}),
              HasSubstr("time_unit"));
  CsvDecoding dates({"id", "ts", "score"});
  for (const char* time : {"20260314", "202603140930", "20260314093005"})
    ASSERT_EQ(dates.Send({"a", time, "1"}), "");
  EXPECT_THAT(dates.Each([](const Prediction& p) { return p.time; }),
              ElementsAre(ParseTime("2026-03-14"), ParseTime("2026-03-14 09:30"),
                          ParseTime("2026-03-14 09:30:05")));

  CsvDecoding seconds({"id", "ts", "score"});
  for (const char* time : {"60", "46095", "20260314"})
    ASSERT_EQ(seconds.Send({"a", time, "1"}), "");
  EXPECT_THAT(seconds.Each([](const Prediction& p) { return ToMillis(p.time) / 1000; }),
              ElementsAre(60, 46095, 20260314));
}

TEST(CsvTest, ATopicsRecordMayHoldSeveralRows) {
  Decoding d({"format: csv, columns: [id, score], delimiter: ';'"});
  d.Send({"id;score\n\"a;\n\";0.5\r\nb;1E-3", "c;0;surplus"});
  EXPECT_THAT(d.ids, ElementsAre("a;\n", "b"));
  EXPECT_THAT(d.Scores(), ElementsAre(0.5, 0.001));
  EXPECT_THAT(d.Reasons(), ElementsAre("malformed"));
}

}  // namespace
}  // namespace hindsight
