// Which column of a table holds each mapped path.
#pragma once

#include <string>
#include <vector>

#include "lib/decode/csv_decoder.h"
#include "lib/decode/field_tree.h"
#include "lib/decode/value.h"

namespace hindsight {

class Columns {
 public:
  Columns(const FieldTree& tree, CsvRow header);

  size_t found() const { return columns_.size(); }
  bool Has(Slot slot) const;
  // A mapped name that several columns have, or empty.
  const std::string& repeated_name() const { return repeated_name_; }

  bool IsHeader(CsvRow cells) const;
  static bool IsBlank(CsvRow cells);

  // Fails if the cells outnumber the columns, since they have then shifted.
  absl::Status Fill(CsvRow cells, Row& row) const;

 private:
  struct Column {
    size_t place;
    Slot slot;
    std::string name;
  };

  std::vector<Column> columns_;
  size_t width_;
  std::string repeated_name_;
};

}  // namespace hindsight
