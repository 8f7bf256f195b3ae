#pragma once

#include <string>

#include "lib/base/status.h"
#include "lib/simulate/scenario.h"

namespace hindsight {

struct SimulatedOutput {
  std::string folder = "simulated";
  std::string format = "jsonl";  // Or csv.
  std::string brokers;           // Where the events go, in place of the folder.
  bool live = false;             // With brokers: go on in real time until a signal comes.
};

// The scenario's events up to `end`, with config.yaml and truth.csv in the folder.
absl::Status WriteSimulated(const Scenario& scenario, Time end, const SimulatedOutput& output);

}  // namespace hindsight
