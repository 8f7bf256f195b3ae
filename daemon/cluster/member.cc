#include "daemon/cluster/member.h"

#include <fmt/format.h>

#include "daemon/cluster/enter_cluster.h"
#include "daemon/cluster/failures.h"
#include "daemon/cluster/identity.h"
#include "daemon/cluster/overview.h"
#include "daemon/cluster/topics.h"
#include "daemon/serve/named_value.h"
#include "daemon/store/store_numbers.h"

namespace hindsight {
namespace {

constexpr Duration kMirrorWait{250};
constexpr Duration kJoinGroupAtMostEvery = 10 * kSecond;
constexpr Duration kCalmAfter = 5 * kSecond;

}  // namespace

absl::StatusOr<std::unique_ptr<Member>> Member::Join(std::shared_ptr<const Settings> settings,
                                                     const StateFolder& folder,
                                                     const MemoryBudget& budget) {
  ASSIGN_OR_RETURN(const auto own, folder.OpenStore(kIdentityStore));
  ASSIGN_OR_RETURN(Identity identity, LoadNamed<Identity>(*own->saved()));
  if (identity.cluster == 0) RETURN_IF_ERROR(RefuseLoneState(folder, *settings));
  auto member = std::make_unique<Member>();
  ASSIGN_OR_RETURN(member->control_, EnterCluster(*settings, /*may_found=*/identity.cluster == 0));
  RETURN_IF_ERROR(member->terms().Admit(*settings));
  RETURN_IF_ERROR(identity.Bind(*own, member->terms(), *settings));

  member->sums_ = std::make_shared<PaneSumCache>(budget.reports / 2);
  MemoryBudget for_shards = budget;
  for_shards.kafka_buffers -= budget.kafka_buffers / 4;
  ASSIGN_OR_RETURN(member->mirror_, Mirror::Open(settings, folder, budget.kafka_buffers / 4));
  member->host_ = std::make_unique<ShardHost>(std::move(settings), folder, *member->control_);
  member->crew_.emplace(*member->host_, for_shards);
  member->instance_ = fmt::format("{:016x}", identity.instance);
  RETURN_IF_ERROR(member->JoinGroup());
  return member;
}

absl::Status Member::JoinGroup() {
  const KafkaSettings& kafka = host_->settings->kafka;
  const ClusterNames names(kafka);
  ASSIGN_OR_RETURN(membership_, Membership::Join(kafka, names.group, names.events, instance_));
  joined_at_ = TickNow();
  return absl::OkStatus();
}

absl::Status Member::Step() {
  if (membership_->ended() && Since(joined_at_) > kJoinGroupAtMostEvery)
    RETURN_IF_ERROR(JoinGroup());
  for (const absl::Status& status : {membership_->Poll(), mirror_->Read(kMirrorWait)}) {
    if (status.ok()) continue;
    if (!MayPass(status)) return status;
    troubled_at_ = TickNow();
    trouble_.Tell(status);
    std::this_thread::sleep_for(kMirrorWait);
  }
  if (Since(troubled_at_) > kCalmAfter) trouble_.Tell(absl::OkStatus());
  RETURN_IF_ERROR(crew_->Hold(membership_->partitions()));

  // A shard is named as stale before the group gives up on its instance.
  health_ = SurveyShards(*mirror_, terms(), membership_->session_timeout() * 2 / 3);
  host_->agreed_clock = health_.clock;
  crew_->Describe(health_);
  return AllUp(health_) ? crew_->DropOthers() : absl::OkStatus();
}

absl::StatusOr<std::optional<Snapshot>> Member::TakeSnapshot() {
  const ControlLog::View charter = control_->charter();
  for (size_t shard = 0; shard < charter->terms.shards; ++shard) {
    const std::optional<ShardStatus>& status = mirror_->status(shard);
    if (!status || status->charter_offset > charter->next_offset) return std::nullopt;
  }
  ASSIGN_OR_RETURN(Snapshot snapshot, MergeMirror(*mirror_, *charter, health_.clock, sums_));
  if (snapshot.as_of > health_.clock) return std::nullopt;
  return snapshot;
}

}  // namespace hindsight
