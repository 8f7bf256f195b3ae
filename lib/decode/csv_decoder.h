// The rows of one table to events. The caller splits the text into cells.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/decode/decoder.h"
#include "lib/event/event.h"

namespace hindsight {

using CsvRow = std::span<const std::string_view>;

struct MissingColumn {
  std::string key;  // The setting that names it, such as `score` or `slices`.
  FieldPath path;
  bool required = false;  // No row can be read without it.
};

// Not thread-safe. Cheap enough to make for each row that might be the header.
class CsvDecoder {
 public:
  // Names in `header` match field paths whatever their case and surrounding spaces. Give
  // `decimal_mark` only where it is known; the stream's own setting comes before it.
  // `monitor` outlives the decoder.
  CsvDecoder(const MonitorSettings& monitor, StreamChoice stream, CsvRow header,
             std::optional<char> decimal_mark = std::nullopt);
  CsvDecoder(CsvDecoder&& other) noexcept;
  CsvDecoder& operator=(CsvDecoder&& other) noexcept;
  ~CsvDecoder();

  // How many mapped fields `header` names: none for a title row.
  size_t found_columns() const;
  const std::vector<MissingColumn>& missing_columns() const;

  // Whether the row repeats the header, as where files were concatenated. `Decode` skips such rows.
  bool IsHeader(CsvRow row) const;

  // Learns the decimal mark and the order of dates from a row that shows them (0,5 or 25/03/2026).
  // `Decode` learns too; studying rows ahead of it also settles the ones that come before.
  void Study(CsvRow row);

  // Adds the row's events or a reject to the batch, and skips an empty row. Fails with
  // FailedPrecondition, naming the cause and the setting that settles it, where the table can be
  // read in two ways: 03/04/2026, 1,234, or two columns of one name. The batch then has no more
  // events than before.
  absl::Status Decode(CsvRow row, const Origin& origin, EventBatch& batch);

  // Stands in for a time that is not mapped, as Message::timestamp does.
  void set_timestamp(Time timestamp);

  // As Decoder::RecordIds.
  void RecordIds(std::vector<std::string>* ids);

 private:
  struct Table;
  std::unique_ptr<Table> table_;
};

}  // namespace hindsight
