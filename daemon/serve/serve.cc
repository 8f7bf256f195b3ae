#include "daemon/serve/serve.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "daemon/http/server.h"
#include "daemon/serve/signals.h"

namespace hindsight {
namespace {

absl::Status CheckReloadable(const Settings& running, const Settings& wanted) {
  const std::pair<std::string_view, bool> keys[] = {
      {"listen", running.listen == wanted.listen},
      {"state_dir", running.state_dir == wanted.state_dir},
      {"memory", running.memory == wanted.memory},
      {"cluster", running.cluster == wanted.cluster},
      {"kafka.shards", running.kafka.shards == wanted.kafka.shards},
      {"kafka.group", !running.cluster || running.kafka.group == wanted.kafka.group},
      {"kafka.brokers", running.kafka.brokers == wanted.kafka.brokers}};
  for (const auto& [key, same] : keys) {
    if (!same) return absl::InvalidArgumentError(fmt::format("changing {} takes a restart", key));
  }
  return DivideMemory(wanted, EventSource::kKafka).status();
}

// Drives the work from the thread that calls Run, and heeds the signals.
class Daemon {
 public:
  explicit Daemon(const ServeOptions& options) : options_(options) {}

  absl::Status Start(OpenWork open_work);
  absl::Status Run();

 private:
  absl::Status AnswerReloadRequest();
  absl::Status Reload();

  const ServeOptions& options_;
  Station station_;
  std::unique_ptr<HttpServer> server_;
  std::unique_ptr<Work> work_;
};

absl::Status Daemon::Start(OpenWork open_work) {
  const Settings& settings = options_.settings;
  station_.settings = std::make_shared<const Settings>(settings);
  station_.accept_new_cluster = options_.accept_new_cluster;
  ASSIGN_OR_RETURN(station_.budget, DivideMemory(settings, EventSource::kKafka));
  // First, so that /healthz answers while a large state is opened.
  ASSIGN_OR_RETURN(server_, HttpServer::Start(settings.listen, settings.http,
                                              [this](const HttpRequest& request) {
                                                return station_.publisher.Answer(request);
                                              }));
  ASSIGN_OR_RETURN(work_, open_work(station_));
  spdlog::info("listening on {}, reading from {} with librdkafka {}, state in {}", server_->url(),
               settings.kafka.brokers, rd_kafka_version_str(), settings.state_dir);
  return work_->Publish();
}

absl::Status Daemon::Run() {
  for (bool was_ready = false; !StopRequested();) {
    if (TakeReloadRequest()) RETURN_IF_ERROR(AnswerReloadRequest());
    RETURN_IF_ERROR(work_->Step());
    if (!was_ready && station_.publisher.ready()) {
      was_ready = true;
      spdlog::info("caught up and ready");
      if (options_.on_ready) options_.on_ready(server_->url());
    }
    RETURN_IF_ERROR(station_.publisher.status());
  }
  RETURN_IF_ERROR(work_->Save());
  spdlog::info("state saved; stopping");
  return absl::OkStatus();
}

absl::Status Daemon::AnswerReloadRequest() {
  const absl::Status reloaded = Reload();
  station_.config_is_current = reloaded.ok();
  RETURN_IF_ERROR(work_->Publish());
  if (reloaded.ok()) {
    RETURN_IF_ERROR(work_->Save());
    spdlog::info("config reloaded");
  } else {
    spdlog::error("config not reloaded, and the running one stays: {}", ToStd(reloaded.message()));
  }
  return absl::OkStatus();
}

// All that can fail comes before anything changes.
absl::Status Daemon::Reload() {
  ASSIGN_OR_RETURN(Settings wanted, options_.reload());
  RETURN_IF_ERROR(CheckReloadable(*station_.settings, wanted));
  const auto settings = std::make_shared<const Settings>(std::move(wanted));
  ASSIGN_OR_RETURN(const auto secure_server, server_->Prepare(settings->http));
  RETURN_IF_ERROR(work_->Reload(settings));
  secure_server();
  station_.settings = settings;
  station_.publisher.NoteReload();
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(const ServeOptions& options, OpenWork open_work) {
  CatchStopSignals();
  if (options.reload) CatchReloadSignal();
  Daemon daemon(options);
  RETURN_IF_ERROR(daemon.Start(open_work));
  absl::Status status = daemon.Run();
  BoundShutdown(status);
  return status;
}

}  // namespace hindsight
