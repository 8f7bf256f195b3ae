#include "daemon/calc/calculator.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/decode/spellings.h"
#include "lib/report/sections/pooled_json.h"
#include "lib/report/views/json_fields.h"
#include "lib/stats/catalogue.h"
#include "lib/stats/diagnostics.h"

namespace hindsight {
namespace {

// One diagnostic test. Without counts its cells are shares, and nothing has an interval.
struct GivenTest {
  Cells cells;
  bool counted = true;
  bool has_prevalence = true;

  Confusion confusion() const { return Confusion::Of(cells); }
  TestAccuracy accuracy() const {
    return {cells.tp / (cells.tp + cells.fn), cells.tn / (cells.tn + cells.fp)};
  }
  Estimate Shown(const Estimate& estimate) const {
    return counted ? estimate : Estimate{.value = estimate.value, .reason = estimate.reason};
  }
};

absl::Status CheckRanges(const Calculation& c) {
  using Named = std::initializer_list<std::pair<std::string_view, std::optional<double>>>;
  const auto check = [](Named figures, const auto& allowed, std::string_view range) {
    for (const auto& [flag, figure] : figures) {
      if (!figure || allowed(*figure)) continue;
      return absl::InvalidArgumentError(fmt::format("--{} must be {}", flag, range));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(check({{"tp", c.tp}, {"fp", c.fp}, {"fn", c.fn}, {"tn", c.tn}}, IsCount,
                        "a count from 0 to 1e15"));
  RETURN_IF_ERROR(check(
      {{"rows", c.rows}, {"positives", c.positives}, {"negatives", c.negatives}},
      [](double x) { return x >= 1 && IsCount(x); }, "a count from 1 to 1e15"));
  RETURN_IF_ERROR(check(
      {{"prevalence", c.prevalence}, {"pre-test", c.pre_test}},
      [](double x) { return x > 0 && x < 1; }, "above 0 and under 1"));
  return check(
      {{"sensitivity", c.sensitivity},
       {"specificity", c.specificity},
       {"second-sensitivity", c.second_sensitivity},
       {"second-specificity", c.second_specificity},
       {"auc", c.auc}},
      [](double x) { return x >= 0 && x <= 1; }, "a share from 0 to 1, not a percentage");
}

// Whether the figures are given, which must be all or none of them.
absl::StatusOr<bool> AllGiven(std::initializer_list<std::optional<double>> figures,
                              std::string_view flags) {
  const size_t missing = std::ranges::count(figures, std::optional<double>());
  if (missing == 0 || missing == figures.size()) return missing == 0;
  return absl::InvalidArgumentError(fmt::format("{} go together", flags));
}

absl::StatusOr<std::optional<GivenTest>> TestGiven(const Calculation& c) {
  ASSIGN_OR_RETURN(const bool cells,
                   AllGiven({c.tp, c.fp, c.fn, c.tn}, "--tp, --fp, --fn and --tn"));
  ASSIGN_OR_RETURN(const bool rates,
                   AllGiven({c.sensitivity, c.specificity}, "--sensitivity and --specificity"));
  if (cells && rates) return absl::InvalidArgumentError("give the cells or the rates, not both");
  if (c.rows && !(rates && c.prevalence)) {
    return absl::InvalidArgumentError("--rows needs --sensitivity, --specificity and --prevalence");
  }
  if (cells) return GivenTest{{*c.tp, *c.fp, *c.fn, *c.tn}};
  if (!rates) return std::nullopt;
  const Cells shares = TestAccuracy{*c.sensitivity, *c.specificity}.At(c.prevalence.value_or(0.5));
  const double n = c.rows.value_or(1);
  return GivenTest{{n * shares.tp, n * shares.fp, n * shares.fn, n * shares.tn},
                   c.rows.has_value(),
                   c.prevalence.has_value()};
}

void WriteRates(const GivenTest& test, bool exact_intervals, JsonWriter& json) {
  const Cells& n = test.cells;
  const double all = n.tp + n.fp + n.fn + n.tn;
  const Table table{.cells = n, .variances = n, .all_rows = all, .flagged_rows = n.tp + n.fp};
  constexpr double kNoProportion = 0;
  const struct {
    std::string_view key;
    double rows;  // Of which it is a proportion.
    bool needs_prevalence;
    std::string_view (*read)(double) = nullptr;
  } rates[] = {
      {"recall", n.tp + n.fn, false},
      {"specificity", n.tn + n.fp, false},
      {"fpr", n.tn + n.fp, false},
      {"precision", n.tp + n.fp, true},
      {"npv", n.tn + n.fn, true},
      {"accuracy", all, true},
      {"prevalence", all, true},
      {"flag_rate", all, true},
      {"balanced_accuracy", kNoProportion, false},
      {"youden_j", kNoProportion, false},
      {"f1", kNoProportion, true},
      {"mcc", kNoProportion, true},
      {"lr_positive", kNoProportion, false, ReadLikelihoodRatio},
      {"lr_negative", kNoProportion, false, ReadLikelihoodRatio},
      {"diagnostic_odds_ratio", kNoProportion, false, ReadOddsRatio},
  };
  for (const auto& rate : rates) {
    if (rate.needs_prevalence && !test.has_prevalence) continue;
    Estimate estimate = Compute(*FindMetric(rate.key), table);
    if (exact_intervals && rate.rows > 0) estimate = ClopperPearson({*estimate.value, rate.rows});
    json.Object(rate.key, [&] {
      const Estimate shown = test.Shown(estimate);
      json.Members(shown);
      if (rate.read == nullptr || !shown.value) return;
      const bool unsure = shown.lower && shown.upper && *shown.lower <= 1 && 1 <= *shown.upper;
      json.Field("reading", std::string(rate.read(*shown.value)) +
                                (unsure ? ", but the interval includes 1" : ""));
    });
  }
}

void WriteTest(const GivenTest& test, const Calculation& given, JsonWriter& json) {
  if (test.counted) WriteCellFields(test.cells, json);
  json.Object("metrics", [&] { WriteRates(test, given.interval != "wilson", json); });
  const auto write_row = [&](double prevalence) {
    json.Field("prevalence", prevalence);
    json.Field("precision", test.Shown(PrecisionAt(test.confusion(), prevalence)));
    json.Field("npv", test.Shown(NpvAt(test.confusion(), prevalence)));
    const Cells shares = test.accuracy().At(prevalence);
    json.Field("accuracy", shares.tp + shares.tn);
  };
  if (given.prevalence && given.tp) json.Object("stated", [&] { write_row(*given.prevalence); });
  json.Objects("predictive_values", kUsualPrevalences, write_row);
}

absl::StatusOr<double> RatioOfResult(std::string_view result,
                                     const std::optional<GivenTest>& test) {
  const bool positive = result == "positive" || result == "+";
  if (positive || result == "negative" || result == "-") {
    if (!test) return absl::InvalidArgumentError("such --results need the test's cells or rates");
    const auto [sensitivity, specificity] = test->accuracy();
    return positive ? sensitivity / (1 - specificity) : (1 - sensitivity) / specificity;
  }
  const std::optional<double> ratio = ReadNumber(result).value;
  if (ratio && *ratio >= 0) return *ratio;
  return absl::InvalidArgumentError("--results takes positive, negative or likelihood ratios");
}

absl::Status WriteChain(const Calculation& given, const std::optional<GivenTest>& test,
                        JsonWriter& json) {
  std::optional<double> pre_test = given.pre_test ? given.pre_test : given.prevalence;
  if (!pre_test && given.tp) pre_test = Prevalence(test->confusion()).value;
  if (!pre_test) return absl::InvalidArgumentError("--results needs --pre-test");
  struct Step {
    std::string_view result;
    double ratio;
    double probability;
  };
  std::vector<Step> steps;
  double probability = *pre_test;
  for (const std::string& result : given.results) {
    ASSIGN_OR_RETURN(const double ratio, RatioOfResult(result, test));
    probability = PostTest(probability, ratio);
    steps.push_back({result, ratio, probability});
  }
  json.Object("chain", [&] {
    json.Field("pre_test", pre_test);
    json.Objects("steps", steps, [&](const Step& step) {
      json.Field("result", step.result);
      json.Field("likelihood_ratio", step.ratio);
      json.Field("probability", step.probability);
    });
    json.Field("post_test", std::isnan(probability)
                                ? Estimate::Undefined("these results cannot all occur")
                                : Estimate{.value = probability});
  });
  return absl::OkStatus();
}

void WriteCombinations(const GivenTest& first, const Calculation& given, JsonWriter& json) {
  std::optional<double> prevalence = given.prevalence;
  if (!prevalence && given.tp) prevalence = Prevalence(first.confusion()).value;
  const auto write = [&](TestAccuracy both) {
    json.Field("recall", both.sensitivity);
    json.Field("specificity", both.specificity);
    if (!prevalence) return;
    const Confusion shares = Confusion::Of(both.At(*prevalence));
    json.Field("precision", Precision(shares).value);
    json.Field("npv", Npv(shares).value);
  };
  const TestAccuracy second{*given.second_sensitivity, *given.second_specificity};
  json.Object("series", [&] { write(InSeries(first.accuracy(), second)); });
  json.Object("parallel", [&] { write(InParallel(first.accuracy(), second)); });
}

void WriteAuc(const Calculation& given, JsonWriter& json) {
  const double variance = HanleyMcNeilVariance(*given.auc, *given.positives, *given.negatives);
  json.Object("auc", [&] {
    json.Members(Clamped(Normal(*given.auc, variance, "hanley_mcneil"), 0, 1));
    json.Field("standard_error", std::sqrt(std::max(0.0, variance)));
  });
}

}  // namespace

absl::Status Calculate(const Calculation& given, JsonWriter& json) {
  RETURN_IF_ERROR(CheckRanges(given));
  ASSIGN_OR_RETURN(const std::optional<GivenTest> test, TestGiven(given));
  ASSIGN_OR_RETURN(const bool second, AllGiven({given.second_sensitivity, given.second_specificity},
                                               "--second-sensitivity and --second-specificity"));
  ASSIGN_OR_RETURN(const bool auc, AllGiven({given.auc, given.positives, given.negatives},
                                            "--auc, --positives and --negatives"));
  if (second && !test) return absl::InvalidArgumentError("a second test needs a first");
  if (given.pre_test && given.results.empty()) {
    return absl::InvalidArgumentError("--pre-test needs --results");
  }
  if (!test && !auc && given.results.empty() && given.tables.path.empty()) {
    return absl::InvalidArgumentError(
        "give four cells, two rates, --results, --auc or --tables; see hindsight calc --help");
  }

  if (test) WriteTest(*test, given, json);
  if (!given.results.empty()) RETURN_IF_ERROR(WriteChain(given, test, json));
  if (second) WriteCombinations(*test, given, json);
  if (auc) WriteAuc(given, json);
  if (given.tables.path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Confusion> tables, ReadTables(given.tables));
  const ZeroCells rule = given.zero_cells == "all" ? ZeroCells::kPadAll : ZeroCells::kPadAffected;
  json.Object("pooled", [&] { WritePooled(tables, rule, json); });
  return absl::OkStatus();
}

}  // namespace hindsight
