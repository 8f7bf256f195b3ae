// The track record of the `estimated` basis, as a report, the API and `backtest` show it.
#pragma once

#include "lib/report/routes/route.h"
#include "lib/report/views/monitor_report.h"

namespace hindsight {

// Adds each window's error and coverage, beside those of counting the labels so far.
absl::Status AddTrackRecord(MonitorReport& report);
Families TrackRecordFamilies();

extern const Route kTrackRecordRoute;

// Tries every past midnight. `format` is `text` or `json`. FailedPrecondition, with the reason,
// if no estimate has had the time to come true.
absl::Status WriteBacktest(Reading& reading, size_t class_index, std::string_view format,
                           const TextSink& sink);

}  // namespace hindsight
