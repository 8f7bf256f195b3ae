// Brings saved books under a new config without recounting anything.
#pragma once

#include "lib/base/status.h"
#include "lib/config/settings.h"
#include "lib/engine/books.h"

namespace hindsight {

// Refuses a change that would give the counts so far another meaning.
absl::Status CheckChange(const Books& books, const MonitorSettings& settings);

// Registers new slices and sources, starts an epoch if need be, and notes in the ledger from
// when each new part holds.
void Configure(Books& books, const MonitorSettings& settings, Time clock);

}  // namespace hindsight
