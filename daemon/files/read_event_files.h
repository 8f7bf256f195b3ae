#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/files/event_reader.h"

namespace hindsight {

using BatchConsumer = std::function<absl::Status(const EventBatch& batch)>;

// Gives `consume` the events of the files, in order and on this thread, while others read
// ahead. Shows progress on a terminal. Fails if no row of a file can be read.
absl::Status ReadEventFiles(const MonitorSettings& monitor, const std::vector<EventFile>& files,
                            const BatchConsumer& consume);

// Such as "day1.csv:7: missing_id: ...".
std::string DescribeReject(const Reject& reject);

}  // namespace hindsight
