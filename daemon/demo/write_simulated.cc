#include "daemon/demo/write_simulated.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <thread>

#include "daemon/demo/send_simulated.h"
#include "daemon/host/clocks.h"
#include "daemon/serve/signals.h"

namespace hindsight {
namespace {

// Files in one folder, opened as they are first named.
class OutputFolder {
 public:
  explicit OutputFolder(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
  }

  std::ofstream& File(const std::string& name) {
    return files_.try_emplace(name, folder_ / name).first->second;
  }

  absl::Status Close() {
    for (auto& [name, file] : files_) {
      file.close();
      if (file.fail()) return absl::UnavailableError("cannot write " + (folder_ / name).string());
    }
    return absl::OkStatus();
  }

 private:
  std::filesystem::path folder_;
  std::map<std::string, std::ofstream> files_;
};

absl::Status WriteEventFiles(const SimulatedOutput& output, const Scenario& scenario, Time end,
                             Simulation& simulation, OutputFolder& folder) {
  folder.File("config.yaml") << SimulatedConfig(scenario);
  std::map<std::string_view, std::ofstream*> files;
  for (const std::string_view topic : SimulatedTopics(scenario)) {
    files[topic] = &folder.File(fmt::format("{}.{}", topic, output.format));
    if (output.format == "csv") *files[topic] << SimulatedCsvHeader(topic) << '\n';
  }
  return simulation.Run(end, [&](const SimulatedEvent& event) {
    return *files[event.topic] << event.text << '\n' ? absl::OkStatus() : folder.Close();
  });
}

void WriteTruth(const Simulation& simulation, std::ostream& out) {
  out << "day,tp,fp,fn,tn,fn_past_horizon\n";
  for (const auto& [day, truth] : simulation.truth()) {
    out << fmt::format("{:.10},{},{},{},{},{}\n", FormatTime(day), truth.tp, truth.fp, truth.fn,
                       truth.tn, truth.fn_past_horizon);
  }
}

// The config comes once the history is in Kafka. A daemon that had caught up before then would
// count the older events as expired.
absl::Status SendToKafka(const SimulatedOutput& output, const Scenario& scenario, Time end,
                         Simulation& simulation, OutputFolder& folder) {
  ASSIGN_OR_RETURN(Producer producer, Producer::Open({.brokers = output.brokers}));
  RETURN_IF_ERROR(producer.Reach());
  RETURN_IF_ERROR(SendSimulated(simulation, output.live ? WallTime() : end, producer));
  folder.File("config.yaml") << "kafka:\n  brokers: " << std::quoted(output.brokers) << '\n'
                             << SimulatedConfig(scenario) << std::flush;
  if (!output.live) return absl::OkStatus();
  CatchStopSignals();
  while (!StopRequested()) {
    RETURN_IF_ERROR(SendSimulated(simulation, WallTime(), producer));
    std::this_thread::sleep_for(Duration(250));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteSimulated(const Scenario& scenario, Time end, const SimulatedOutput& output) {
  Simulation simulation(scenario,
                        output.format == "csv" ? SimulatedFormat::kCsv : SimulatedFormat::kJson);
  OutputFolder folder(output.folder);
  const auto write = output.brokers.empty() ? WriteEventFiles : SendToKafka;
  RETURN_IF_ERROR(write(output, scenario, end, simulation, folder));
  WriteTruth(simulation, folder.File("truth.csv"));
  return folder.Close();
}

}  // namespace hindsight
