#include "lib/decode/spellings.h"
#include "lib/decode/time_spellings.h"

#include <gtest/gtest.h>

#include "lib/base/parse_time.h"

namespace hindsight {
namespace {

TEST(SpellingsTest, NumbersWithOneReadingNeedNoDecimalMark) {
  for (const auto& [text, number] : {std::pair{"0.5", 0.5},
                                     {" 0,5 ", 0.5},
                                     {"1E-3", 0.001},
                                     {"1,5E-03", 0.0015},
                                     {"+7", 7},
                                     {"0,123", 0.123},
                                     {"0.123", 0.123},
                                     {".5", 0.5},
                                     {"1,234.50", 1234.5},
                                     {"1.234,50", 1234.5},
                                     {"1,234,567", 1234567},
                                     {"12,34,567", 1234567},
                                     {"1 234,5", 1234.5},
                                     {"1'234.5", 1234.5},
                                     {"12.5%", 0.125},
                                     {"$1,234.50", 1234.5},
                                     {"-12,50 €", -12.5},
                                     {"(12.50)", -12.5},
                                     {"1234,567", 1234.567}}) {
    for (const auto mark : {std::optional<char>(), {'.'}, {','}}) {
      EXPECT_EQ(ReadNumber(text, mark).value, number) << text;
    }
  }
}

TEST(SpellingsTest, TheDecimalMarkSettlesOneGroupOfThree) {
  EXPECT_TRUE(ReadNumber("1,234").ambiguous);
  EXPECT_EQ(ReadNumber("1,234", '.').value, 1234);
  EXPECT_EQ(ReadNumber("1,234", ',').value, 1.234);
  EXPECT_EQ(ReadNumber("1.234").value, 1.234);
  EXPECT_EQ(ReadNumber("-1.234", ',').value, -1234);
  EXPECT_EQ(DecimalMarkShownBy("0,25"), ',');
  EXPECT_EQ(DecimalMarkShownBy("1,234.5"), '.');
  EXPECT_EQ(DecimalMarkShownBy("1,234"), std::nullopt);
}

TEST(SpellingsTest, RefusesWhatIsNoFiniteNumber) {
  for (const char* text :
       {"", "nan", "inf", "1e999", "0x10", "1,2,3", "1.2.3", "--1", "1 2", "%"}) {
    EXPECT_EQ(ReadNumber(text).value, std::nullopt) << text;
    EXPECT_FALSE(ReadNumber(text).ambiguous) << text;
  }
}

TEST(SpellingsTest, ReadsTheDatesOfSpreadsheets) {
  for (const char* text :
       {"3/14/2026 1:05 PM", "3/14/26 13:05", "14/03/2026 13:05:00", "14.03.2026 13:05",
        "2026/03/14 13:05:00", "14-Mar-2026 13:05", "March 14, 2026 1:05:00 pm", "2026-3-14 13:05",
        "Sat, 14 Mar 2026 13:05:00 GMT", "14 Mar 2026 14:05:00 +0100", "2026-03-14 1:05:00 PM"}) {
    EXPECT_EQ(ReadTime(text).value, ParseTime("2026-03-14T13:05:00Z")) << text;
  }
  EXPECT_EQ(ReadTime("3/14/2026 12:05 AM").value, ParseTime("2026-03-14T00:05:00Z"));
  EXPECT_EQ(ReadTime("46095.5", DateOrder::kUnstated, TimeUnit::kExcelDays).value,
            ParseTime("2026-03-14T12:00:00Z"));
  EXPECT_EQ(ReadTime("5000", DateOrder::kUnstated, TimeUnit::kMillis).value, FromMillis(5000));
}

TEST(SpellingsTest, NeverGuessesTheOrderOfDayAndMonth) {
  EXPECT_TRUE(ReadTime("03/04/2026").ambiguous);
  EXPECT_EQ(ReadTime("03/04/2026", DateOrder::kDayFirst).value, ParseTime("2026-04-03"));
  EXPECT_EQ(ReadTime("03/04/2026", DateOrder::kMonthFirst).value, ParseTime("2026-03-04"));
  EXPECT_EQ(ReadTime("04/04/2026").value, ParseTime("2026-04-04"));
  EXPECT_EQ(ReadTime("25/04/2026", DateOrder::kMonthFirst).value, std::nullopt);
}

TEST(SpellingsTest, WordsIgnoreCaseSpacesAndAZeroFraction) {
  EXPECT_EQ(NormalWord(" TRUE "), "true");
  for (const char* text : {"1", "1.0", "1,00", "1.000000e+00"}) EXPECT_EQ(NormalWord(text), "1");
  EXPECT_EQ(NormalWord("1.10"), "1.10");
  EXPECT_EQ(NormalWord("01"), "01");
}

}  // namespace
}  // namespace hindsight
