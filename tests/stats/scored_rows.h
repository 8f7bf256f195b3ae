#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <vector>

#include "lib/stats/intervals.h"
#include "lib/stats/table.h"

namespace hindsight {

struct ScoredRow {
  double score = 0;
  bool positive = false;
  double weight = 1;
};

// Flags from 0.5. With a `width`, scores share buckets of that width.
inline Table TableOf(const std::vector<ScoredRow>& rows, double width = 0) {
  Table table{.exact = width == 0};
  std::map<double, Bucket> buckets;
  for (const auto& [score, positive, weight] : rows) {
    const double lowest = width > 0 ? std::floor(score / width) * width : score;
    Bucket& bucket = buckets.try_emplace(lowest, Bucket{lowest + width / 2, lowest}).first->second;
    (positive ? bucket.positives : bucket.negatives) += weight;
    ++bucket.rows;
    const bool flagged = score >= 0.5;
    double Cells::*cell =
        positive ? (flagged ? &Cells::tp : &Cells::fn) : (flagged ? &Cells::fp : &Cells::tn);
    table.cells.*cell += weight;
    table.variances.*cell += Square(weight);
    ++table.all_rows;
    table.flagged_rows += flagged;
    CalibrationBin& bin = table.bins[std::min(static_cast<int>(score * 10), 9)];
    bin = {bin.rows + weight, bin.positives + weight * positive, bin.score_sum + weight * score};
    table.brier.sum += weight * Square(score - positive);
    table.brier.sum_of_squares += weight * Square(Square(score - positive));
  }
  for (const auto& [lowest, bucket] : buckets) table.buckets.push_back(bucket);
  return table;
}

// Scores that are the true chance of a positive.
inline std::vector<ScoredRow> CalibratedRows(std::mt19937_64& random, size_t count) {
  std::normal_distribution<double> logit(-1, 1.5);
  std::vector<ScoredRow> rows(count);
  for (ScoredRow& row : rows) {
    row.score = Logistic(logit(random));
    row.positive = std::bernoulli_distribution(row.score)(random);
  }
  return rows;
}

}  // namespace hindsight
