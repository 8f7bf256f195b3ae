// Rows with an outcome, weighed: all that a statistic sees. A basis is a way to make one.
#pragma once

#include <array>
#include <vector>

#include "lib/sketch/row_losses.h"

namespace hindsight {

struct Cells {
  double tp = 0;
  double fp = 0;
  double fn = 0;
  double tn = 0;

  Cells& operator+=(const Cells& other) {
    return *this = {tp + other.tp, fp + other.fp, fn + other.fn, tn + other.tn};
  }
};

inline constexpr std::array kEachCell = {&Cells::tp, &Cells::fp, &Cells::fn, &Cells::tn};

// Scores are oriented: higher is more likely positive.
struct Bucket {
  double score = 0;   // Its middle, or the one score it holds.
  double lowest = 0;  // The cut-off that flags this bucket and those above.
  double positives = 0;
  double negatives = 0;
  double unlabelled = 0;  // Rows that the table leaves without an outcome.
  double rows = 0;        // Unweighted, with an outcome or not: what a queue would hold.
  double row_weight = 1;  // Where the table is `uneven`: the mean, of its rows with an outcome.
};

struct CalibrationBin {
  double rows = 0;
  double positives = 0;
  double score_sum = 0;
};

struct LossSums {
  double sum = 0;
  double sum_of_squares = 0;

  void Add(const LossSums& other, double times = 1) {
    sum += times * other.sum;
    sum_of_squares += times * other.sum_of_squares;
  }
  void AddRows(double rows, double loss) { Add({loss, loss * loss}, rows); }
};

struct Table {
  Cells cells;
  // Per cell, the sum of squared weights, times any design effect: the variance of the cell.
  // Equal to `cells` for plain counts; otherwise it sets the effective sample sizes.
  Cells variances;
  Cells amounts;
  Cells squared_amounts;  // Each times its row's weight.
  bool has_amounts = false;

  double all_rows = 0;  // With an outcome or not.
  double flagged_rows = 0;

  std::vector<Bucket> buckets;  // By rising score.
  bool exact = true;            // Each bucket holds one score.
  bool uneven = false;          // Rows weigh more at some scores than at others.

  bool probability = true;  // Otherwise what follows is empty.
  std::array<CalibrationBin, kCalibrationBins> bins;
  LossSums brier;
  LossSums log_loss;
};

}  // namespace hindsight
