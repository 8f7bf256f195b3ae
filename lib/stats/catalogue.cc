#include "lib/stats/catalogue.h"

#include <algorithm>
#include <limits>

#include "lib/stats/losses.h"
#include "lib/stats/money.h"
#include "lib/stats/ranking.h"
#include "lib/stats/rates.h"

namespace hindsight {

Estimate Evaluation::Calibration(Estimate LogisticFit::*term) {
  if (!table_.probability) return Estimate::Undefined(kNotProbabilities);
  if (!fit_) fit_ = FitLogistic(table_);
  return (*fit_).*term;
}

namespace {

template <Estimate (*kStatistic)(const Confusion&)>
Estimate OfCells(Evaluation& evaluation) {
  return kStatistic(Confusion::Of(evaluation.table()));
}

template <Estimate (*kStatistic)(const Table&)>
Estimate OfTable(Evaluation& evaluation) {
  return kStatistic(evaluation.table());
}

template <Estimate LogisticFit::*kTerm>
Estimate OfFit(Evaluation& evaluation) {
  return evaluation.Calibration(kTerm);
}

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr Limits kPlusOrMinusOne = {-1, 1};
constexpr Limits kFromZero = {0, kEndless};
constexpr Limits kAnyNumber = {-kEndless, kEndless};

constexpr Metric kMetrics[] = {
    {"precision", "Share of flagged rows that are positive.", Needs::kFlagged,
     Exported::kWithInterval, true, OfCells<Precision>},
    {"recall", "Share of positives that are flagged.", Needs::kAll, Exported::kWithInterval, true,
     OfCells<Recall>},
    {"specificity", "Share of negatives that are not flagged.", Needs::kAll, Exported::kOnRequest,
     true, OfCells<Specificity>},
    {"npv", "Share of unflagged rows that are negative.", Needs::kUnflagged, Exported::kOnRequest,
     true, OfCells<Npv>},
    {"fpr", "Share of negatives that are flagged.", Needs::kAll, Exported::kWithInterval, true,
     OfCells<Fpr>},
    {"accuracy", "Share of rows whose flag matches their outcome.", Needs::kAll,
     Exported::kOnRequest, true, OfCells<Accuracy>},
    {"balanced_accuracy", "Mean of recall and specificity.", Needs::kAll, Exported::kOnRequest,
     true, OfCells<BalancedAccuracy>},
    {"f1", "Harmonic mean of precision and recall.", Needs::kAll, Exported::kOnRequest, true,
     OfCells<F1>},
    {"mcc", "Matthews correlation between flag and outcome.", Needs::kAll, Exported::kOnRequest,
     true, OfCells<Mcc>, kPlusOrMinusOne},
    {"prevalence", "Share of rows with an outcome that are positive.", Needs::kAll,
     Exported::kValue, true, OfCells<Prevalence>},
    {"flag_rate", "Share of all rows that are flagged, with an outcome or not.", Needs::kNone,
     Exported::kValue, true, OfTable<FlagRate>},
    {"lr_positive", "Factor by which a flag multiplies the odds of a positive.", Needs::kAll,
     Exported::kOnRequest, true, OfCells<LrPositive>, kFromZero},
    {"lr_negative", "Factor by which no flag multiplies the odds of a positive.", Needs::kAll,
     Exported::kOnRequest, true, OfCells<LrNegative>, kFromZero},
    {"diagnostic_odds_ratio", "Odds of a flag among positives over those among negatives.",
     Needs::kAll, Exported::kOnRequest, true, OfCells<OddsRatio>, kFromZero},
    {"youden_j", "Recall minus the false-positive rate.", Needs::kAll, Exported::kOnRequest, true,
     OfCells<YoudenJ>, kPlusOrMinusOne},
    {"auc", "Chance that a positive outscores a negative, a tie counting half.", Needs::kAll,
     Exported::kWithInterval, false, OfTable<Auc>},
    {"average_precision", "Precision at the score of each positive, averaged.", Needs::kAll,
     Exported::kWithInterval, false, OfTable<AveragePrecision>},
    {"brier", "Mean squared gap between probability and outcome.", Needs::kAll,
     Exported::kWithInterval, true, OfTable<Brier>},
    {"brier_reliability", "Part of the Brier score due to miscalibration, over ten bins.",
     Needs::kAll, Exported::kOnRequest, true, OfTable<BrierReliability>},
    {"brier_resolution", "How far the outcomes of ten bins spread about the prevalence.",
     Needs::kAll, Exported::kOnRequest, true, OfTable<BrierResolution>},
    {"brier_uncertainty", "Brier score of always predicting the prevalence.", Needs::kAll,
     Exported::kOnRequest, true, OfTable<BrierUncertainty>},
    {"log_loss", "Mean negative natural log of the probability given to the outcome.", Needs::kAll,
     Exported::kOnRequest, true, OfTable<LogLoss>, kFromZero},
    {"ece", "Mean gap between probability and share of positives, over ten equal-width bins.",
     Needs::kAll, Exported::kWithInterval, true, OfTable<Ece>},
    {"calibration_slope", "Slope of a logistic fit on the logit of the score; 1 is calibrated.",
     Needs::kAll, Exported::kOnRequest, false, OfFit<&LogisticFit::slope>, kAnyNumber},
    {"calibration_intercept",
     "Intercept of a logistic fit on the logit of the score; 0 is calibrated.", Needs::kAll,
     Exported::kOnRequest, false, OfFit<&LogisticFit::intercept>, kAnyNumber},
    {"value_recall", "Flagged share of the amount of the positives.", Needs::kAll,
     Exported::kOnRequest, true, OfTable<ValueRecall>},
};

}  // namespace

std::span<const Metric> Catalogue() { return kMetrics; }

const Metric* FindMetric(std::string_view key) {
  const Metric* found = std::ranges::find(kMetrics, key, &Metric::key);
  return found == std::end(kMetrics) ? nullptr : found;
}

Estimate Compute(const Metric& metric, const Table& table) { return Evaluation(table).Of(metric); }

}  // namespace hindsight
