#include "daemon/serve/lone_work.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/serve/keeper.h"
#include "daemon/serve/source_reader.h"
#include "daemon/store/state_folder.h"

namespace hindsight {
namespace {

constexpr Duration kTellProgressEvery = 10 * kSecond;
constexpr Duration kPublishWithin{1100};  // Clocks tick each second unless reading falls behind.

// Opening a state to write changes its files, so a config that it refuses must not get that far.
// Any other trouble is left for that opening to name.
absl::Status CheckChangeOfState(const Settings& settings) {
  const auto store = StateFolder::Peek(settings.state_dir);
  if (!store.ok()) return absl::OkStatus();
  const absl::Status status = Engine::Open(settings.monitors, **store).status();
  return absl::IsInvalidArgument(status) ? status : absl::OkStatus();
}

class LoneWork : public Work {
 public:
  explicit LoneWork(Station& station) : station_(station) {}

  absl::Status Open();
  absl::Status Step() override;
  absl::Status Reload(const std::shared_ptr<const Settings>& settings) override;
  absl::Status Publish() override;
  absl::Status Save() override;

 private:
  absl::StatusOr<std::unique_ptr<SourceReader>> OpenReader(
      std::shared_ptr<const Settings> settings);
  bool AdvanceClocks();
  void SwitchTo(std::unique_ptr<SourceReader> reader);
  void TellProgress(const Health& health);

  Station& station_;
  std::optional<StateFolder> folder_;
  std::unique_ptr<Keeper> keeper_;
  std::unique_ptr<SourceReader> reader_;

  std::set<std::string> catching_up_;   // Monitors, by name.
  std::map<std::string, Time> clocks_;  // By monitor.
  Time clock_ = kNever;                 // The earliest of those that have started.
  Tick published_at_;
  Tick progress_told_at_ = TickNow();
};

absl::Status LoneWork::Open() {
  const Settings& settings = *station_.settings;
  RETURN_IF_ERROR(CheckChangeOfState(settings));
  ASSIGN_OR_RETURN(folder_, StateFolder::Open(settings.state_dir, station_.budget));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, folder_->OpenStore());
  ASSIGN_OR_RETURN(keeper_, Keeper::Open(settings.monitors, std::move(store)));
  keeper_->KeepTo(station_.budget);
  if (station_.accept_new_cluster) keeper_->bookmarks().may_move = true;
  ASSIGN_OR_RETURN(auto reader, OpenReader(station_.settings));
  SwitchTo(std::move(reader));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<SourceReader>> LoneWork::OpenReader(
    std::shared_ptr<const Settings> settings) {
  return SourceReader::Open(std::move(settings), station_.budget.kafka_buffers,
                            keeper_->bookmarks(), *keeper_);
}

absl::Status LoneWork::Step() {
  RETURN_IF_ERROR(reader_->Read());
  const bool ticked = AdvanceClocks();
  // Reading pauses for a save, so what was read is shown first.
  const bool saves = keeper_->SaveDue();
  if (ticked || saves || Since(published_at_) > kPublishWithin) RETURN_IF_ERROR(Publish());
  return saves ? Save() : absl::OkStatus();
}

// Says whether any moved.
bool LoneWork::AdvanceClocks() {
  bool ticked = false;
  Time earliest = kForever;
  for (size_t place = 0; place < station_.settings->monitors.size(); ++place) {
    const std::string& name = station_.settings->monitors[place].name;
    Time& clock = clocks_.try_emplace(name, kNever).first->second;
    if (reader_->clock(place) > clock) {
      ticked = true;
      clock = reader_->clock(place);
      keeper_->engine().AdvanceMonitor(place, clock);
      if (catching_up_.contains(name) && reader_->progress().IsCurrent(clock))
        catching_up_.erase(name);
    }
    if (clock != kNever) earliest = std::min(earliest, clock);
  }
  if (earliest != kForever) clock_ = earliest;
  return ticked;
}

absl::Status LoneWork::Reload(const std::shared_ptr<const Settings>& settings) {
  ASSIGN_OR_RETURN(auto reader, OpenReader(settings));
  RETURN_IF_ERROR(keeper_->engine().Reconfigure(settings->monitors));
  SwitchTo(std::move(reader));
  return absl::OkStatus();
}

void LoneWork::SwitchTo(std::unique_ptr<SourceReader> reader) {
  for (const Stream& stream : reader->streams().all) {
    const bool was_read = reader_ != nullptr &&
                          std::ranges::count(reader_->streams().all, stream.key, &Stream::key) > 0;
    if (!was_read) catching_up_.insert(stream.key.monitor);
  }
  if (reader_ != nullptr) reader_->BeforeSave();
  reader_ = std::move(reader);
}

absl::Status LoneWork::Publish() {
  const Health health{reader_->progress(), clock_, folder_->usage(), station_.settings->memory,
                      station_.config_is_current};
  station_.publisher.SetHealth(health);
  const Snapshot snapshot = keeper_->engine().TakeSnapshot();
  station_.publisher.Publish(snapshot, catching_up_);
  published_at_ = TickNow();
  TellProgress(health);
  return absl::OkStatus();
}

void LoneWork::TellProgress(const Health& health) {
  const bool behind = !catching_up_.empty() || !health.progress.IsCurrent(clock_);
  if (!behind || !health.progress.reading || Since(progress_told_at_) < kTellProgressEvery) return;
  progress_told_at_ = TickNow();
  const bool held_back = health.progress.held_back;
  spdlog::info("catching up: {} records to read{}", health.unread(),
               held_back ? ", some behind a producer's open transaction" : "");
}

absl::Status LoneWork::Save() {
  reader_->BeforeSave();
  RETURN_IF_ERROR(keeper_->Save());
  reader_->AfterSave();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Work>> OpenLoneWork(Station& station) {
  auto work = std::make_unique<LoneWork>(station);
  RETURN_IF_ERROR(work->Open());
  return work;
}

}  // namespace hindsight
