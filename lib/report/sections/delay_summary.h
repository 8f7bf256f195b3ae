// A delay curve as a report shows it.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/report/views/reading.h"
#include "lib/report/writers/json_writer.h"

namespace hindsight {

struct DelaySummary {
  std::string model;
  std::string source;
  std::string side;
  std::string label;  // `positive`, `negative` or a class.
  bool audited = false;
  std::string_view origin;  // `own`, `borrowed` or `stated`.
  double labels = 0;        // In the history of the series that it was fitted to.
  Duration median{};
  Duration p90{};
  Duration p95{};
  double share_in_last_tenth = 0;                   // Of the horizon.
  std::vector<std::pair<Duration, double>> points;  // Delays, and the share within each.

  void Write(JsonWriter& json) const;
};

// Appends a model's curves, in order of name.
absl::Status SummariseDelays(Reading& reading, const std::string& model,
                             std::vector<DelaySummary>& curves);

// As "45 minutes" or "18 days".
std::string Roughly(Duration span);

}  // namespace hindsight
