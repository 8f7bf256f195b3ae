// A CSV file of 2 x 2 tables: a row for each, with the columns tp, fp, fn and tn among any others.
#pragma once

#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/stats/rates.h"

namespace hindsight {

struct TableFile {
  std::string path;
  std::string encoding = "utf-8";
  std::string decimal_mark;  // Empty: unstated.
};

inline bool IsCount(double number) { return number >= 0 && number <= 1e15; }

// Any row that is not four counts fails the whole file, as a pooled figure cannot do without it.
absl::StatusOr<std::vector<Confusion>> ReadTables(const TableFile& file);

}  // namespace hindsight
