#pragma once

#include <string>

#include "daemon/kafka/producer.h"
#include "lib/simulate/simulation.h"

namespace hindsight {

// Writes the events before `until` to their topics, keyed by id, and waits for the brokers.
inline absl::Status SendSimulated(Simulation& simulation, Time until, Producer& producer) {
  RETURN_IF_ERROR(simulation.Run(until, [&](const SimulatedEvent& event) {
    return producer.Send(std::string(event.topic),
                         {.value = event.text, .key = event.id, .timestamp = event.time});
  }));
  return producer.Flush();
}

}  // namespace hindsight
