#include "lib/decode/columns.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "lib/base/text.h"

namespace hindsight {
namespace {

std::string_view ColumnName(std::string_view cell) { return Trim(WithoutByteOrderMark(cell)); }

bool NamesColumn(std::string_view cell, std::string_view name) {
  return absl::EqualsIgnoreCase(ToAbsl(ColumnName(cell)), ToAbsl(name));
}

// The columns spelled exactly so, or else those that differ only in case.
std::vector<size_t> PlacesNamed(CsvRow header, std::string_view name) {
  std::vector<size_t> exact;
  std::vector<size_t> alike;
  for (size_t place = 0; place < header.size(); ++place) {
    if (!NamesColumn(header[place], name)) continue;
    (ColumnName(header[place]) == name ? exact : alike).push_back(place);
  }
  return exact.empty() ? alike : exact;
}

}  // namespace

Columns::Columns(const FieldTree& tree, CsvRow header) : width_(header.size()) {
  for (Slot slot = 1; slot < tree.paths().size(); ++slot) {
    const std::string name(Trim(tree.paths()[slot]));
    const std::vector<size_t> places = PlacesNamed(header, name);
    if (places.size() > 1) repeated_name_ = name;
    if (!places.empty()) columns_.push_back({places[0], slot, name});
  }
}

bool Columns::Has(Slot slot) const {
  return std::ranges::find(columns_, slot, &Column::slot) != columns_.end();
}

bool Columns::IsHeader(CsvRow cells) const {
  return !columns_.empty() && std::ranges::all_of(columns_, [&](const Column& column) {
    return column.place < cells.size() && NamesColumn(cells[column.place], column.name);
  });
}

bool Columns::IsBlank(CsvRow cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) { return Trim(cell).empty(); });
}

absl::Status Columns::Fill(CsvRow cells, Row& row) const {
  if (cells.size() > width_ && !IsBlank(cells.subspan(width_))) {
    return absl::InvalidArgumentError(fmt::format(
        "the row has {} cells for {} columns; a cell with the delimiter in it needs quotes",
        cells.size(), width_));
  }
  for (const Column& column : columns_) {
    row.Set(column.slot, Value::String(column.place < cells.size() ? cells[column.place] : ""));
  }
  return absl::OkStatus();
}

}  // namespace hindsight
