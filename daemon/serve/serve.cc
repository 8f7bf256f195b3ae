#include "daemon/serve/serve.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/http/server.h"
#include "daemon/serve/keeper.h"
#include "daemon/serve/publisher.h"
#include "daemon/serve/signals.h"
#include "daemon/serve/source_reader.h"
#include "daemon/store/state_folder.h"

namespace hindsight {
namespace {

constexpr Duration kCaughtUpWithin = 30 * kSecond;
constexpr Duration kLongestTransaction = 15 * kMinute;  // Kafka's default limit.
constexpr Duration kTellProgressEvery = 10 * kSecond;

// Producers whose transactions overlap keep the clock minutes behind for good.
bool IsCurrent(Time clock, const ReadingProgress& progress) {
  return WallTime() - clock < (progress.held_back ? kLongestTransaction : kCaughtUpWithin);
}

absl::Status CheckReloadable(const Settings& running, const Settings& wanted) {
  const std::pair<std::string_view, bool> keys[] = {
      {"listen", running.listen == wanted.listen},
      {"state_dir", running.state_dir == wanted.state_dir},
      {"memory", running.memory == wanted.memory},
      {"cluster", running.cluster == wanted.cluster},
      {"kafka.brokers", running.kafka.brokers == wanted.kafka.brokers}};
  for (const auto& [key, same] : keys) {
    if (!same) return absl::InvalidArgumentError(fmt::format("changing {} takes a restart", key));
  }
  return DivideMemory(wanted, EventSource::kKafka).status();
}

// Opening a state to write changes its files, so a config that it refuses must not get that far.
// Any other trouble is left for that opening to name.
absl::Status CheckChangeOfState(const Settings& settings) {
  const auto store = StateFolder::Peek(settings.state_dir);
  if (!store.ok()) return absl::OkStatus();
  const absl::Status status = Engine::Open(settings.monitors, **store).status();
  return absl::IsInvalidArgument(status) ? status : absl::OkStatus();
}

// Ties the parts together, and drives them from the thread that calls Run.
class Daemon {
 public:
  explicit Daemon(const ServeOptions& options) : options_(options) {}

  absl::Status Start();
  absl::Status Run();

 private:
  absl::Status OpenState();
  absl::Status Step();
  bool AdvanceClocks();
  absl::Status Reload();
  void SwitchTo(std::unique_ptr<SourceReader> reader);
  absl::Status Publish();
  void TellProgress(const Health& health);
  absl::Status Save();

  const ServeOptions& options_;
  std::shared_ptr<const Settings> settings_;
  MemoryBudget budget_;
  Publisher publisher_;
  std::unique_ptr<HttpServer> server_;
  std::optional<StateFolder> folder_;
  std::unique_ptr<Keeper> keeper_;
  std::unique_ptr<SourceReader> reader_;

  std::set<std::string> catching_up_;  // Monitors, by name.
  bool config_is_current_ = true;
  bool was_ready_ = false;
  std::map<std::string, Time> clocks_;  // By monitor.
  Time clock_ = kNever;                 // The earliest of those that have started.
  Tick published_at_;
  Tick progress_told_at_ = TickNow();
};

absl::Status Daemon::Start() {
  settings_ = std::make_shared<const Settings>(options_.settings);
  if (settings_->cluster) return absl::InvalidArgumentError("cluster: this build runs only alone");
  ASSIGN_OR_RETURN(budget_, DivideMemory(*settings_, EventSource::kKafka));
  // First, so that /healthz answers while a large state is opened.
  ASSIGN_OR_RETURN(server_, HttpServer::Start(settings_->listen, settings_->http,
                                              [this](const HttpRequest& request) {
                                                return publisher_.Answer(request);
                                              }));
  RETURN_IF_ERROR(OpenState());
  ASSIGN_OR_RETURN(auto reader, SourceReader::Open(settings_, budget_.kafka_buffers,
                                                   keeper_->bookmarks(), *keeper_));
  SwitchTo(std::move(reader));
  spdlog::info("listening on {}, reading from {} with librdkafka {}, state in {}", server_->url(),
               settings_->kafka.brokers, rd_kafka_version_str(), settings_->state_dir);
  return Publish();
}

absl::Status Daemon::OpenState() {
  RETURN_IF_ERROR(CheckChangeOfState(*settings_));
  ASSIGN_OR_RETURN(folder_, StateFolder::Open(settings_->state_dir, budget_));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, folder_->OpenStore());
  ASSIGN_OR_RETURN(keeper_, Keeper::Open(settings_->monitors, std::move(store)));
  if (options_.accept_new_cluster) keeper_->bookmarks().may_move = true;
  return absl::OkStatus();
}

absl::Status Daemon::Run() {
  while (!StopRequested()) RETURN_IF_ERROR(Step());
  RETURN_IF_ERROR(Save());
  spdlog::info("state saved; stopping");
  return absl::OkStatus();
}

absl::Status Daemon::Step() {
  if (TakeReloadRequest()) {
    const absl::Status reloaded = Reload();
    config_is_current_ = reloaded.ok();
    RETURN_IF_ERROR(Publish());
    if (reloaded.ok()) {
      RETURN_IF_ERROR(Save());
      spdlog::info("config reloaded");
    } else {
      spdlog::error("config not reloaded, and the running one stays: {}",
                    ToStd(reloaded.message()));
    }
  }

  RETURN_IF_ERROR(reader_->Read());
  const bool ticked = AdvanceClocks();
  if (keeper_->SaveDue(budget_)) RETURN_IF_ERROR(Save());
  if (ticked || Since(published_at_) > 2 * kSecond) RETURN_IF_ERROR(Publish());

  if (!was_ready_ && publisher_.ready()) {
    was_ready_ = true;
    spdlog::info("caught up and ready");
    if (options_.on_ready) options_.on_ready(server_->url());
  }
  return publisher_.status();
}

// Says whether any moved.
bool Daemon::AdvanceClocks() {
  bool ticked = false;
  Time earliest = kForever;
  for (size_t place = 0; place < settings_->monitors.size(); ++place) {
    const std::string& name = settings_->monitors[place].name;
    Time& clock = clocks_.try_emplace(name, kNever).first->second;
    if (reader_->clock(place) > clock) {
      ticked = true;
      clock = reader_->clock(place);
      keeper_->engine().AdvanceMonitor(place, clock);
      if (catching_up_.contains(name) && IsCurrent(clock, reader_->progress()))
        catching_up_.erase(name);
    }
    if (clock != kNever) earliest = std::min(earliest, clock);
  }
  if (earliest != kForever) clock_ = earliest;
  return ticked;
}

// All that can fail comes before anything changes.
absl::Status Daemon::Reload() {
  ASSIGN_OR_RETURN(Settings wanted, options_.reload());
  RETURN_IF_ERROR(CheckReloadable(*settings_, wanted));
  const auto settings = std::make_shared<const Settings>(std::move(wanted));
  ASSIGN_OR_RETURN(const auto secure_server, server_->Prepare(settings->http));
  ASSIGN_OR_RETURN(auto reader, SourceReader::Open(settings, budget_.kafka_buffers,
                                                   keeper_->bookmarks(), *keeper_));
  RETURN_IF_ERROR(keeper_->engine().Reconfigure(settings->monitors));
  secure_server();
  settings_ = settings;
  SwitchTo(std::move(reader));
  return absl::OkStatus();
}

void Daemon::SwitchTo(std::unique_ptr<SourceReader> reader) {
  for (const Stream& stream : reader->streams().all) {
    const bool was_read = reader_ != nullptr &&
                          std::ranges::count(reader_->streams().all, stream.key, &Stream::key) > 0;
    if (!was_read) catching_up_.insert(stream.key.monitor);
  }
  if (reader_ != nullptr) reader_->BeforeSave();
  reader_ = std::move(reader);
}

absl::Status Daemon::Publish() {
  const Health health{reader_->progress(), clock_, folder_->usage(), settings_->memory,
                      config_is_current_};
  publisher_.SetHealth(health);
  ASSIGN_OR_RETURN(const Snapshot snapshot, keeper_->engine().TakeSnapshot());
  publisher_.Publish(snapshot, catching_up_);
  published_at_ = TickNow();
  TellProgress(health);
  return absl::OkStatus();
}

void Daemon::TellProgress(const Health& health) {
  const bool behind = !catching_up_.empty() || !IsCurrent(clock_, health.progress);
  if (!behind || !health.progress.reading || Since(progress_told_at_) < kTellProgressEvery) return;
  progress_told_at_ = TickNow();
  const bool held_back = health.progress.held_back;
  spdlog::info("catching up: {} records to read{}", health.unread(),
               held_back ? ", some behind a producer's open transaction" : "");
}

absl::Status Daemon::Save() {
  reader_->BeforeSave();
  RETURN_IF_ERROR(keeper_->Save());
  reader_->AfterSave();
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  CatchStopSignals();
  if (options.reload) CatchReloadSignal();
  Daemon daemon(options);
  RETURN_IF_ERROR(daemon.Start());
  absl::Status status = daemon.Run();
  BoundShutdown(status);
  return status;
}

}  // namespace hindsight
