// JSON Lines, the items of an array, or indented documents one after another.
#pragma once

#include <memory>

#include "daemon/files/records.h"

namespace hindsight {

// A reader of the file's JSON documents, or null when its first lines are not JSON.
absl::StatusOr<std::unique_ptr<RecordReader>> OpenJsonRecords(TextFile& file);

}  // namespace hindsight
