// A tally in floating point, so that rows can be weighed and outcomes handed out in fractions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/config/settings.h"
#include "lib/sketch/row_losses.h"
#include "lib/stats/table.h"
#include "lib/window/tally.h"

namespace hindsight {

// The rows of one stratum. Losses take a row as positive when the stratum's outcome is.
struct Column {
  struct Bin {
    double weight = 0;
    double score = 0;
  };

  Stratum stratum;
  double weight = 0;
  double weight_squared = 0;
  double amount = 0;
  double amount_squared = 0;
  LossSums brier;
  LossSums log_loss;
  std::array<Bin, kCalibrationBins> bins;
  std::vector<double> buckets;  // Along Strata::axis.
  std::vector<double> groups;   // By hashed entity. Empty where none is mapped.

  // Adds `times` as many rows as `other` has, each with the weight that it has there.
  void Add(const Column& other, double times = 1);
  // Multiplies each row's weight.
  void Scale(double factor);
};

struct Strata {
  static Strata Of(const Tally& tally, const MonitorSettings& settings);

  // The stratum's column, made empty if there was none.
  Column& operator[](Stratum stratum);
  double Rows(Stratum stratum) const;

  // `column` with its rows in each bucket weighed by that bucket's factor.
  Column Reweighed(const Column& column, std::span<const double> factors) const;

  // Gives `outcome` to `rows` of the stratum `from`, or to all that it has, and likewise to their
  // `weighted` twins. `chances` says, along the axis and to any scale, how likely a row is to be
  // among them; by default all are alike. Each takes `amount`, by default the mean of `from`.
  void Resolve(Stratum from, Outcome outcome, double rows, std::span<const double> chances = {},
               std::optional<double> amount = std::nullopt);

  // The same rows in one bucket and with no entity groups: enough for cells, and quick to weigh.
  Strata WithoutScores() const;

  std::vector<Bucket> axis;            // Only `score` and `lowest` are set.
  std::map<uint16_t, Column> columns;  // By Stratum::column().
  bool exact = true;
  bool probability = true;
  // Of a negative row and of a positive one, along the axis. Filled on first use; copies share it.
  std::shared_ptr<std::array<std::vector<RowLosses>, 2>> losses;
};

}  // namespace hindsight
