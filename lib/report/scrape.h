// A snapshot as Prometheus sees it, in two settled parts that share no series. Exposition::Join
// makes one scrape of them.
#pragma once

#include <vector>

#include "lib/engine/snapshot.h"
#include "lib/report/writers/exposition.h"

namespace hindsight {

struct Metric;
struct ViewKey;

// The counts of events, and `observed` for all rows: cheap enough to redo every second.
absl::StatusOr<Exposition> ScrapeFresh(const Snapshot& snapshot);
// The other bases, slices and sections.
absl::StatusOr<Exposition> ScrapeRest(const Snapshot& snapshot);
// The counts of events alone, for a daemon that is catching up. ScrapeFresh includes them.
Exposition ScrapeCounts(const Snapshot& snapshot);

// The metrics that a scrape carries of a view.
std::vector<const Metric*> ExportedMetrics(const MonitorSettings& settings, const ViewKey& key);

Families ViewFamilies();
Families EventFamilies();

}  // namespace hindsight
