// Times as people and their tools write them. Surrounding spaces are ignored.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lib/base/time.h"
#include "lib/config/stream_settings.h"
#include "lib/decode/spellings.h"

namespace hindsight {

// ISO 8601, a count since the epoch, or a spreadsheet's date such as 3/14/2026 1:05 PM.
Spelled<Time> ReadTime(std::string_view text, DateOrder order = DateOrder::kUnstated,
                       TimeUnit unit = TimeUnit::kByMagnitude);
std::optional<Time> TimeFromCount(int64_t count, TimeUnit unit);
std::optional<Time> TimeFromCount(double count, TimeUnit unit);

// Whether this number, as Excel's count of days, falls in the years 2000 to 2050.
bool LooksLikeExcelDays(std::string_view text);

// 20260314, 202603140930 or 20260314093000, each of which is also a count since 1970.
std::optional<Time> ReadCompactDate(std::string_view text);

// The order of day and month that this date cannot be read without, if there is one.
DateOrder DateOrderShownBy(std::string_view text);

}  // namespace hindsight
