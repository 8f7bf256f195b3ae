#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/simulate/scenario.h"

namespace hindsight {

enum class SimulatedFormat { kJson, kCsv };

// Its text lasts until the sink returns.
struct SimulatedEvent {
  std::string_view topic;
  Time time;
  std::string_view id;
  std::string_view text;  // One line, without its end.
};

// What really happened to one day's payments under the acting model.
struct DayTruth {
  int64_t tp = 0;
  int64_t fp = 0;
  int64_t fn = 0;
  int64_t tn = 0;
  int64_t fn_past_horizon = 0;  // Of `fn`, those charged back too late to count.
};

// A seeded stream of payments and their labels, in order of time. The same scenario gives the same
// events however the run is cut into calls. Memory grows only with the labels still due.
class Simulation {
 public:
  using Sink = std::function<absl::Status(const SimulatedEvent&)>;

  explicit Simulation(const Scenario& scenario, SimulatedFormat format = SimulatedFormat::kJson);
  ~Simulation();

  // Gives `sink` the events before `until` that it has not had yet. Call again to go on live.
  absl::Status Run(Time until, const Sink& sink);

  // By the start of the day, for the payments so far.
  const std::map<Time, DayTruth>& truth() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

std::vector<std::string_view> SimulatedTopics(const Scenario& scenario);
std::string_view SimulatedCsvHeader(std::string_view topic);

}  // namespace hindsight
