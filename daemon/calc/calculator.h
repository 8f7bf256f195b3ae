// Diagnostic arithmetic on figures that the user types in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/calc/table_file.h"
#include "lib/report/writers/json_writer.h"

namespace hindsight {

// Each member is the flag of its name.
struct Calculation {
  std::optional<double> tp;
  std::optional<double> fp;
  std::optional<double> fn;
  std::optional<double> tn;
  std::optional<double> sensitivity;
  std::optional<double> specificity;
  std::optional<double> prevalence;
  std::optional<double> rows;
  std::string interval = "wilson";

  std::optional<double> pre_test;
  std::vector<std::string> results;
  std::optional<double> second_sensitivity;
  std::optional<double> second_specificity;

  std::optional<double> auc;
  std::optional<double> positives;
  std::optional<double> negatives;

  TableFile tables;
  std::string zero_cells = "all";
};

// Adds to the open object whatever the given figures answer. After a failure, discard it.
absl::Status Calculate(const Calculation& given, JsonWriter& json);

}  // namespace hindsight
