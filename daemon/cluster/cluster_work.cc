#include "daemon/cluster/cluster_work.h"

#include <absl/strings/str_replace.h>
#include <spdlog/spdlog.h>

#include "daemon/cluster/failures.h"
#include "daemon/cluster/member.h"
#include "daemon/cluster/overview.h"
#include "daemon/serve/signals.h"

namespace hindsight {
namespace {

constexpr Duration kJoinAgainAfter = kSecond;
constexpr Duration kTellWaitingEvery = 10 * kSecond;

class ClusterWork : public Work {
 public:
  ClusterWork(Station& station, StateFolder folder)
      : station_(station), folder_(std::move(folder)) {}

  absl::Status Step() override;
  absl::Status Reload(const std::shared_ptr<const Settings>& settings) override;
  absl::Status Publish() override;
  // Kafka has the state already, and each shard commits once more as it closes.
  absl::Status Save() override { return absl::OkStatus(); }

 private:
  absl::Status Join();
  void Withhold(const Health& health);

  Station& station_;
  StateFolder folder_;
  std::unique_ptr<Member> member_;
  TroubleLog joining_{"joining the cluster: ", "done"};
  std::optional<Time> shown_;  // The clock of the figures being served.
  Tick published_at_;
  Tick waiting_told_at_ = TickNow();
};

absl::Status ClusterWork::Step() {
  if (member_ == nullptr) RETURN_IF_ERROR(Join());
  if (member_ != nullptr) RETURN_IF_ERROR(member_->Step());
  if (member_ != nullptr && !member_->terms().Admit(*station_.settings).ok()) {
    spdlog::info("the cluster's config has changed, so this instance reads its own again");
    member_.reset();
    RequestReload();
  }
  // Each shard's commit moves the clock a little, and one snapshot a second serves them all.
  return Since(published_at_) >= kSecond ? Publish() : absl::OkStatus();
}

absl::Status ClusterWork::Join() {
  auto joined = Member::Join(station_.settings, folder_, station_.budget);
  if (!joined.ok() && !MayPass(joined.status())) return joined.status();
  joining_.Tell(joined.status());
  if (joined.ok()) {
    member_ = *std::move(joined);
  } else {
    std::this_thread::sleep_for(kJoinAgainAfter);
  }
  return absl::OkStatus();
}

absl::Status ClusterWork::Reload(const std::shared_ptr<const Settings>& settings) {
  RETURN_IF_ERROR(CheckClusterSettings(settings));
  if (member_ != nullptr) RETURN_IF_ERROR(member_->terms().Admit(*settings));
  member_.reset();
  return absl::OkStatus();
}

absl::Status ClusterWork::Publish() {
  published_at_ = TickNow();
  Health health = member_ != nullptr ? member_->health() : Health();
  health.shards.resize(station_.settings->kafka.shards, {"is missing"});
  health.disk = folder_.usage();
  health.memory_budget = station_.settings->memory;
  health.config_is_current = station_.config_is_current;
  if (!AllUp(health) || (!shown_ && !health.progress.IsCurrent(health.clock))) {
    Withhold(health);
  } else if (health.clock > shown_) {
    ASSIGN_OR_RETURN(const std::optional<Snapshot> snapshot, member_->TakeSnapshot());
    if (snapshot) {
      station_.publisher.Publish(*snapshot, {});
      shown_ = health.clock;
    }
  }
  if (shown_) health.clock = *shown_;
  station_.publisher.SetHealth(std::move(health));
  return absl::OkStatus();
}

void ClusterWork::Withhold(const Health& health) {
  const bool was_shown = std::exchange(shown_, std::nullopt).has_value();
  if (was_shown) station_.publisher.Withhold();
  if (member_ == nullptr || (!was_shown && Since(waiting_told_at_) < kTellWaitingEvery)) return;
  waiting_told_at_ = TickNow();
  std::string reasons = health.WhyNotReady();
  reasons.pop_back();
  spdlog::log(was_shown ? spdlog::level::warn : spdlog::level::info, "no figures are served: {}",
              absl::StrReplaceAll(reasons, {{"\n", "; "}}));
}

}  // namespace

absl::Status CheckClusterSettings(const std::shared_ptr<const Settings>& settings) {
  if (!settings->cluster) return absl::InvalidArgumentError("the config must say `cluster: true`");
  RETURN_IF_ERROR(Streams::For(settings).status());
  return Consumer::Check(settings->kafka, settings->memory);
}

absl::StatusOr<std::unique_ptr<Work>> OpenClusterWork(Station& station) {
  if (station.accept_new_cluster) {
    return absl::InvalidArgumentError(
        "--accept-new-cluster is for a lone instance: with `cluster: true` the state is in Kafka");
  }
  RETURN_IF_ERROR(CheckClusterSettings(station.settings));
  ASSIGN_OR_RETURN(StateFolder folder,
                   StateFolder::Open(station.settings->state_dir, station.budget));
  return std::make_unique<ClusterWork>(station, std::move(folder));
}

}  // namespace hindsight
