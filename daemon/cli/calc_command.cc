#include <memory>

#include "daemon/calc/calculator.h"
#include "daemon/cli/question.h"

namespace hindsight {
namespace {

struct CalcOptions {
  Calculation given;
  std::string format = "text";
};

absl::Status RunCalc(const CalcOptions& options) {
  std::string answer;
  absl::Status status;
  JsonWriter json([&](std::string_view piece) { answer += piece; });
  json.Object([&] { status = Calculate(options.given, json); });
  RETURN_IF_ERROR(status);
  return PrintAnswer(answer, options.format);
}

}  // namespace

Command CalcCommand() {
  const auto options = std::make_shared<CalcOptions>();
  Calculation& c = options->given;
  return {
      "calc",
      "Work out rates, predictive values and pooled figures, with no config",
      {{"--tp", "Flagged positives", &c.tp},
       {"--fp", "Flagged negatives", &c.fp},
       {"--fn", "Missed positives", &c.fn},
       {"--tn", "Unflagged negatives", &c.tn},
       {"--sensitivity,--recall", "In place of the cells", &c.sensitivity},
       {"--specificity", "In place of the cells", &c.specificity},
       {"--prevalence", "The share of positives where the test is used", &c.prevalence},
       {"--rows", "The size of the sample behind the three rates, for intervals", &c.rows},
       {"--interval", "For proportions", &c.interval, false, {"wilson", "clopper-pearson"}},
       {"--results", "A chain of results: positive, negative, or likelihood ratios", &c.results},
       {"--pre-test", "The probability before them (default: the prevalence)", &c.pre_test},
       {"--second-sensitivity", "Of a test to use in series or parallel", &c.second_sensitivity},
       {"--second-specificity", "Of that test", &c.second_specificity},
       {"--auc", "An AUC to give the Hanley-McNeil interval of", &c.auc},
       {"--positives", "Behind that AUC", &c.positives},
       {"--negatives", "Behind that AUC", &c.negatives},
       {"--tables", "A CSV file of tables to pool, with columns tp, fp, fn, tn", &c.tables.path},
       {"--zero-cells",
        "Which tables get 0.5 more a cell if one is empty",
        &c.zero_cells,
        false,
        {"all", "affected"}},
       {"--encoding", "Of that file", &c.tables.encoding},
       {"--decimal-mark",
        "Settles its numbers such as 1,234",
        &c.tables.decimal_mark,
        false,
        {".", ","}},
       AnswerFormatFlag(options->format)},
      [options] { return RunCalc(*options); }};
}

}  // namespace hindsight
