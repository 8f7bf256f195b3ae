// Scores a stream in-process. Each line of standard input is JSON with id, ts, score and label.
#include <iostream>
#include <string>

#include "lib/decode/decoder.h"
#include "lib/engine/engine.h"
#include "lib/engine/memory_store.h"
#include "lib/report/render.h"

using namespace hindsight;

absl::Status ScoreStream() {
  MonitorSettings monitor{.name = "example", .threshold = 0.5};
  monitor.labels.horizon = 30 * kDay;

  MemoryStore store;
  ASSIGN_OR_RETURN(const auto engine, Engine::Open({monitor}, store));
  ASSIGN_OR_RETURN(const auto predictions, MakeDecoder(monitor, {}, Format::kJson, nullptr));
  ASSIGN_OR_RETURN(const auto labels,
                   MakeDecoder(monitor, {.label_source = 0}, Format::kJson, nullptr));

  EventBatch batch;
  for (std::string line; std::getline(std::cin, line); batch.Clear()) {
    RETURN_IF_ERROR(predictions->Decode({.value = line}, batch));
    RETURN_IF_ERROR(labels->Decode({.value = line}, batch));
    const Time now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    RETURN_IF_ERROR(engine->Apply(0, batch, {.wall = now}));
    engine->Foresee(engine->latest_event() + Duration(1));
  }

  const Snapshot snapshot = engine->TakeSnapshot();
  return WriteReport(snapshot, "json", [](std::string_view text) { std::cout << text; });
}

int main() {
  const absl::Status status = ScoreStream();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
