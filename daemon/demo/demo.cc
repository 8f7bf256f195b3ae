#include "daemon/demo/demo.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <thread>

#include "daemon/demo/send_simulated.h"
#include "daemon/host/clocks.h"
#include "daemon/kafka/embedded_broker.h"
#include "daemon/serve/serve.h"
#include "daemon/store/temporary_folder.h"
#include "lib/base/text.h"
#include "lib/config/parse.h"

namespace hindsight {
namespace {

// Writes a simulation's events to their topics.
class Feed {
 public:
  Feed(const Scenario& scenario, Producer producer)
      : simulation_(scenario), producer_(std::move(producer)) {}

  absl::Status SendUntilNow() { return SendSimulated(simulation_, WallTime(), producer_); }

  void SendLive(const std::stop_token& stop) {
    absl::Status status;
    while (status.ok() && !stop.stop_requested()) {
      std::this_thread::sleep_for(Duration(250));
      status = SendUntilNow();
    }
    if (!status.ok()) spdlog::error("the simulated stream ended: {}", ToStd(status.message()));
  }

 private:
  Simulation simulation_;
  Producer producer_;
};

void TellWhereToLook(const std::string& url) {
  fmt::print(R"(
hindsight is watching a simulated card-fraud model.

  The page     {0}/
  The metrics  {0}/metrics
  The report   {0}/api/v1/report

A new kind of fraud began in the last two weeks. Compare the estimated recall with what the labels
so far say. Press Ctrl-C to stop.
)",
             url);
  std::fflush(stdout);
}

}  // namespace

absl::Status RunDemo(const std::string& listen) {
  const Scenario scenario = DemoScenario(WallTime());
  ASSIGN_OR_RETURN(Settings settings, ParseSettings(SimulatedConfig(scenario), "the demo", {}));
  settings.listen = listen;
  settings.http.expose_without_authentication = true;  // All that it shows is simulated.

  ASSIGN_OR_RETURN(const auto folder, TemporaryFolder::Make());
  settings.state_dir = folder->path() / "state";

  ASSIGN_OR_RETURN(EmbeddedBroker broker, EmbeddedBroker::Start());
  settings.kafka.brokers = broker.address();
  for (const std::string_view topic : SimulatedTopics(scenario)) {
    const int partitions = topic == kSimulatedPredictions ? kDemoPartitions : 2;
    RETURN_IF_ERROR(broker.CreateTopic(std::string(topic), partitions));
  }

  // All of history first: the daemon would take a pause in it for having caught up.
  spdlog::info("simulating {:.0f} days of card payments", ToDays(WallTime() - scenario.start));
  ASSIGN_OR_RETURN(Producer producer, Producer::Open(settings.kafka));
  Feed feed(scenario, std::move(producer));
  RETURN_IF_ERROR(feed.SendUntilNow());
  const std::jthread live([&](const std::stop_token& stop) { feed.SendLive(stop); });
  return Serve({.settings = std::move(settings), .on_ready = TellWhereToLook});
}

}  // namespace hindsight
